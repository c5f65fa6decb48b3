package io.sentinel.spring.webflux;

import io.sentinel.block.BlockException;
import io.sentinel.spring.http.FormLogins;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.web.server.MatcherSecurityWebFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.authentication.AuthenticationWebFilter;
import org.springframework.security.web.server.authentication.ServerFormLoginAuthenticationConverter;
import org.springframework.security.web.server.authorization.AuthorizationWebFilter;
import org.springframework.security.web.server.ui.LoginPageGeneratingWebFilter;
import org.springframework.security.web.server.util.matcher.OrServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher.MatchResult;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Adds two checks to each of Spring Security's filter chains: one at its start for the login form, and one between
 * authentication and authorization for the quotas that need the user. Declare it as a bean.
 */
public final class SecurityChains implements BeanPostProcessor {

    private final Supplier<FilterGuard> guard;
    private final Supplier<@Nullable RouteGuard> routes;
    private final Supplier<FormLogins> logins;

    /**
     * All are looked up when they are first needed, as a post-processor is made before other beans.
     *
     * @param routes gives null if the application's own routes are not guarded
     */
    public SecurityChains(
            Supplier<FilterGuard> guard, Supplier<@Nullable RouteGuard> routes, Supplier<FormLogins> logins) {
        this.guard = SingletonSupplier.of(guard);
        this.routes = routes;
        this.logins = logins;
    }

    /** The CORS filters of the chain that would take the request. */
    public static Flux<CorsWebFilter> corsFiltersFor(ServerWebExchange exchange, ListableBeanFactory beans) {
        return Flux.fromStream(
                        beans.getBeanProvider(SecurityWebFilterChain.class).orderedStream())
                .filterWhen(chain -> chain.matches(exchange))
                .next()
                .flatMapMany(SecurityWebFilterChain::getWebFilters)
                .ofType(CorsWebFilter.class);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean.getClass() != MatcherSecurityWebFilterChain.class) {
            return bean;
        }
        SecurityWebFilterChain chain = (SecurityWebFilterChain) bean;
        // That class keeps its filters in a list, so this does not wait.
        List<WebFilter> filters = new ArrayList<>(
                Objects.requireNonNull(chain.getWebFilters().collectList().block()));
        List<ServerWebExchangeMatcher> forms = new ArrayList<>();
        int authorization = filters.size();
        for (int i = filters.size() - 1; i >= 0; i--) {
            authorization = filters.get(i) instanceof AuthorizationWebFilter ? i : authorization;
            ServerWebExchangeMatcher form = formOf(filters.get(i));
            if (form != null) {
                forms.add(form);
                logins.get().add(form);
            }
        }
        filters.add(authorization, new SentinelUserQuotaWebFilter(guard));
        if (!forms.isEmpty()) {
            filters.add(0, new SentinelLoginWebFilter(guard, routes, new OrServerWebExchangeMatcher(forms)));
        }
        return new MatcherSecurityWebFilterChain(
                exchange ->
                        chain.matches(exchange).flatMap(takes -> takes ? MatchResult.match() : MatchResult.notMatch()),
                filters);
    }

    /** One class of filter serves every way to authenticate, and its converter tells which. */
    private static @Nullable ServerWebExchangeMatcher formOf(WebFilter filter) {
        if (filter instanceof LoginPageGeneratingWebFilter) {
            return FormLogins.setting(filter, "matcher", ServerWebExchangeMatcher.class);
        }
        return filter instanceof AuthenticationWebFilter
                        && readsForms(FormLogins.setting(filter, "authenticationConverter", Object.class))
                ? FormLogins.setting(filter, "requiresAuthenticationMatcher", ServerWebExchangeMatcher.class)
                : null;
    }

    /** Up to Spring Security 6.4 the filter holds only a method reference, which has the converter as its field. */
    private static boolean readsForms(@Nullable Object converter) {
        Field target = converter != null && converter.getClass().isSynthetic()
                ? ReflectionUtils.findField(converter.getClass(), null, Function.class)
                : null;
        Object own = converter == null || target == null
                ? converter
                : FormLogins.setting(converter, target.getName(), Object.class);
        return own instanceof ServerFormLoginAuthenticationConverter;
    }

    /** Spring Security answers a login itself, so no later step would come. */
    private record SentinelLoginWebFilter(
            Supplier<FilterGuard> guard, Supplier<@Nullable RouteGuard> routes, ServerWebExchangeMatcher forms)
            implements WebFilter {

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            return forms.matches(exchange)
                    .flatMap(form -> form.isMatch()
                            ? guard.get().withLoadedUser(exchange, () -> login(exchange, chain))
                            : chain.filter(exchange));
        }

        private Mono<Void> login(ServerWebExchange exchange, WebFilterChain chain) {
            RouteGuard rules = routes.get();
            return rules == null
                    ? chain.filter(exchange)
                    : rules.guardLogin(exchange, () -> chain.filter(exchange))
                            .onErrorResume(
                                    BlockException.class, refusal -> guard.get().refuse(exchange, refusal));
        }
    }

    /**
     * A request without a user may still get one from a later filter of the application's. It is checked after those, or
     * here if authorization rejects it.
     */
    private record SentinelUserQuotaWebFilter(Supplier<FilterGuard> guard) implements WebFilter {

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            if (!FilterGuard.awaitsUser(exchange)) {
                return chain.filter(exchange);
            }
            return ExchangeParts.loadUser(exchange)
                    .flatMap(found -> found
                            ? guard.get().withLoadedUser(exchange, () -> chain.filter(exchange))
                            : chain.filter(exchange)
                                    .onErrorResume(
                                            AccessDeniedException.class,
                                            rejection ->
                                                    guard.get().withLoadedUser(exchange, () -> Mono.error(rejection))));
        }
    }

    /** Keeps the fields that are read in a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (Class<?> filter : List.of(AuthenticationWebFilter.class, LoginPageGeneratingWebFilter.class)) {
                ReflectionUtils.doWithLocalFields(filter, hints.reflection()::registerField);
            }
        }
    }
}
