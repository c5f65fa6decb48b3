package io.sentinel.spring.webflux;

import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.ResourceTypeConstants;
import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.http.UrlCleaner;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Decides whether a WebFlux request is charged, under which name and for whom. */
public final class RouteGuard {

    /** The context that all requests share. A chain rule on it matches all of them. */
    public static final String CONTEXT_NAME = "sentinel_spring_webflux_context";

    private final ExchangeGuard guard;
    private final Rules rules;
    private final RouteNames names;
    private final ExchangeOrigins origins;
    private final String basePath;
    private final List<PathPattern> covered;
    private final CallbackFaults faults =
            new CallbackFaults(UrlCleaner.class, "The route keeps its pattern as its name");

    /**
     * @param basePath as the server is configured. A request's own context path may come from a header.
     * @param urlPatterns only requests whose path matches one are guarded; all are if there is none
     */
    public RouteGuard(
            Sentinel sentinel,
            RouteNames names,
            HttpOutcomes outcomes,
            ExchangeOrigins origins,
            String basePath,
            List<String> urlPatterns) {
        this.guard = new ExchangeGuard(sentinel, outcomes, "webflux");
        this.rules = sentinel.rules();
        this.names = names;
        this.origins = origins;
        this.basePath =
                StringUtils.trimTrailingCharacter("/" + StringUtils.trimLeadingCharacter(basePath.strip(), '/'), '/');
        this.covered = RouteNames.narrowing(urlPatterns).stream()
                .map(PathPatternParser.defaultInstance::parse)
                .toList();
    }

    /** Runs {@code work} if the request is admitted or is not guarded. {@code handler} is null if no route matched. */
    <T> Mono<T> guard(ServerWebExchange exchange, @Nullable Object handler, Supplier<Mono<T>> work) {
        return Mono.deferContextual(subscriber -> {
            RequestWatch<?> watch = RequestWatch.find(subscriber);
            if (watch == null) {
                return RequestWatch.around(guard(exchange, handler, work), exchange);
            }
            watch.route();
            String resource = isCovered(exchange) ? resourceOf(exchange, handler) : null;
            if (resource == null) {
                return work.get();
            }
            return guard.guard(exchange, watch, subscriber, resource, requestFor(exchange, resource), work);
        });
    }

    /** Guards a request for a login form as one to a route with its path, if a rule names that. */
    Mono<Void> guardLogin(ServerWebExchange exchange, Supplier<Mono<Void>> work) {
        ServerHttpRequest request = exchange.getRequest();
        String resource = names.loginResourceOf(
                request.getMethod().name(), basePath, request.getPath().pathWithinApplication());
        return resource != null && rules.mention(resource)
                ? guard.guard(exchange, resource, requestFor(exchange, resource), work)
                : work.get();
    }

    private EntryRequest requestFor(ServerWebExchange exchange, String resource) {
        return EntryRequest.of(resource)
                .type(EntryType.IN)
                .resourceType(ResourceTypeConstants.COMMON_WEB)
                .context(names.contextOf(
                        CONTEXT_NAME, resource, origins.of(exchange, WebFluxCallbackManager.originParser)))
                .parts(new ExchangeParts(exchange));
    }

    private boolean isCovered(ServerWebExchange exchange) {
        if (covered.isEmpty()) {
            return true;
        }
        PathContainer path = exchange.getRequest().getPath().pathWithinApplication();
        return covered.stream().anyMatch(pattern -> pattern.matches(path));
    }

    private @Nullable String resourceOf(ServerWebExchange exchange, @Nullable Object handler) {
        Object matched = handler == null ? null : exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
        String pattern = cleaned(exchange, matched == null ? RouteNames.UNMATCHED : matched.toString());
        return pattern == null
                ? null
                : names.resourceOf(exchange.getRequest().getMethod().name(), basePath, pattern, handler);
    }

    private @Nullable String cleaned(ServerWebExchange exchange, String pattern) {
        BiFunction<ServerWebExchange, String, @Nullable String> cleaner = WebFluxCallbackManager.urlCleaner;
        if (cleaner == null) {
            return pattern;
        }
        try {
            String name = cleaner.apply(exchange, pattern.isEmpty() ? "/" : pattern);
            return StringUtils.hasText(name) ? name : null;
        } catch (Throwable fault) {
            faults.report(fault);
            return pattern;
        }
    }
}
