package io.sentinel.spring.webflux;

import io.sentinel.spi.CallbackFaults;
import java.util.function.Function;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsConfigurationSource;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives a request that is refused in a filter the CORS headers that it would have got further on. Without them a browser
 * shows a script only a network error. An origin that the application does not allow gets the application's 403.
 */
public final class RefusalCors {

    private final ListableBeanFactory beans;
    private final Function<ServerWebExchange, Flux<CorsWebFilter>> inSecurity;
    private final CallbackFaults faults =
            new CallbackFaults(CorsConfigurationSource.class, "The refusal has no CORS headers");

    /**
     * @param beans has the application's CORS filters and handler mappings
     * @param inSecurity gives the filters that Spring Security would apply
     */
    public RefusalCors(ListableBeanFactory beans, Function<ServerWebExchange, Flux<CorsWebFilter>> inSecurity) {
        this.beans = beans;
        this.inSecurity = inSecurity;
    }

    /** Says whether the refusal is still to be written. */
    Mono<Boolean> addTo(ServerWebExchange exchange) {
        ServerHttpResponse response = exchange.getResponse();
        return Mono.defer(() -> CorsUtils.isCorsRequest(exchange.getRequest()) ? apply(exchange) : Mono.empty())
                .doOnError(faults::report)
                .onErrorComplete()
                .then(Mono.fromSupplier(() -> !isRejected(response)));
    }

    private Mono<Void> apply(ServerWebExchange exchange) {
        Flux<CorsWebFilter> declared =
                Flux.fromStream(() -> beans.getBeanProvider(CorsWebFilter.class).orderedStream());
        return Flux.concat(inSecurity.apply(exchange), declared)
                .concatMap(filter -> isSettled(exchange) ? Mono.empty() : filter.filter(exchange, same -> Mono.empty()))
                .then(Mono.defer(() -> route(exchange)));
    }

    /** A mapping applies its CORS settings when it finds the handler, which is then not run. */
    private Mono<Void> route(ServerWebExchange exchange) {
        return Flux.fromStream(beans.getBeanProvider(HandlerMapping.class).orderedStream())
                .concatMap(mapping -> isSettled(exchange) ? Mono.empty() : mapping.getHandler(exchange))
                .next()
                .onErrorComplete(ResponseStatusException.class)
                .then();
    }

    private static boolean isSettled(ServerWebExchange exchange) {
        ServerHttpResponse response = exchange.getResponse();
        return isRejected(response) || response.getHeaders().getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null;
    }

    private static boolean isRejected(ServerHttpResponse response) {
        return HttpStatus.FORBIDDEN.equals(response.getStatusCode());
    }
}
