package io.sentinel.cloud.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.OrderedGatewayFilter;
import org.springframework.cloud.gateway.filter.factory.AddRequestHeaderGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.factory.MapRequestHeaderGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.factory.RemoveRequestHeaderGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.factory.SetRequestHeaderGatewayFilterFactory;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * A request with the headers that its route will give it. The guard runs before the route's filters, so it would
 * otherwise believe a client about a header that the route removes or sets for the very reason that clients can lie.
 *
 * <p>Gateway's filters do not show their settings, so those that only edit headers are tried on a copy, when a header
 * is first read. Only rules and origin parsers see this request.
 */
final class RoutedRequest extends ServerHttpRequestDecorator {

    private static final Set<Class<?>> REPLACING =
            Set.of(RemoveRequestHeaderGatewayFilterFactory.class, SetRequestHeaderGatewayFilterFactory.class);

    /** These put their value after the client's, where no rule would read it. */
    private static final Set<Class<?>> APPENDING =
            Set.of(AddRequestHeaderGatewayFilterFactory.class, MapRequestHeaderGatewayFilterFactory.class);

    private final Supplier<HttpHeaders> headers;

    private RoutedRequest(ServerWebExchange exchange, Supplier<HttpHeaders> headers) {
        super(exchange.getRequest());
        this.headers = SingletonSupplier.of(headers);
    }

    /** The exchange itself, unless the route edits headers in filters that come after the one at {@code order}. */
    static ServerWebExchange viewOf(ServerWebExchange exchange, Route route, int order) {
        List<GatewayFilter> edits = new ArrayList<>();
        for (GatewayFilter filter : route.getFilters()) {
            Class<?> factory = factoryOf(filter);
            if ((REPLACING.contains(factory) || APPENDING.contains(factory))
                    && !(filter instanceof Ordered ordered && ordered.getOrder() < order)) {
                edits.add(filter);
            }
        }
        return edits.isEmpty() ? exchange : with(exchange, () -> edited(exchange, edits));
    }

    private static Class<?> factoryOf(GatewayFilter filter) {
        return filter instanceof OrderedGatewayFilter ordered
                ? factoryOf(ordered.getDelegate())
                : filter.getClass().getNestHost();
    }

    private static ServerWebExchange with(ServerWebExchange exchange, Supplier<HttpHeaders> headers) {
        return exchange.mutate().request(new RoutedRequest(exchange, headers)).build();
    }

    private static HttpHeaders edited(ServerWebExchange exchange, List<GatewayFilter> edits) {
        AnnotationAwareOrderComparator.sort(edits);
        HttpHeaders headers = exchange.getRequest().getHeaders();
        for (GatewayFilter edit : edits) {
            HttpHeaders after = tried(edit, exchange, headers);
            headers = APPENDING.contains(factoryOf(edit)) ? withAppendedValuesOnly(headers, after) : after;
        }
        return HttpHeaders.readOnlyHttpHeaders(headers);
    }

    /** These filters do their work, and call the chain, before they return. */
    private static HttpHeaders tried(GatewayFilter edit, ServerWebExchange exchange, HttpHeaders before) {
        AtomicReference<HttpHeaders> after = new AtomicReference<>(before);
        Mono<Void> unused = edit.filter(with(exchange, () -> copyOf(before)), passed -> {
            after.set(passed.getRequest().getHeaders());
            return Mono.empty();
        });
        return Objects.requireNonNull(after.get());
    }

    private static HttpHeaders withAppendedValuesOnly(HttpHeaders before, HttpHeaders after) {
        Map<String, Integer> earlier = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
        before.forEach((name, values) -> earlier.put(name, values.size()));
        HttpHeaders result = new HttpHeaders();
        after.forEach((name, values) -> {
            int kept = earlier.getOrDefault(name, 0);
            result.put(name, values.size() > kept ? values.subList(kept, values.size()) : values);
        });
        return result;
    }

    private static HttpHeaders copyOf(HttpHeaders headers) {
        HttpHeaders copy = new HttpHeaders();
        headers.forEach((name, values) -> copy.put(name, new ArrayList<>(values)));
        return copy;
    }

    @Override
    public HttpHeaders getHeaders() {
        return headers.get();
    }
}
