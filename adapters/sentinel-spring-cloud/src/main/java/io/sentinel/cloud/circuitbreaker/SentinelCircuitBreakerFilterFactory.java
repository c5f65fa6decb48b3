package io.sentinel.cloud.circuitbreaker;

import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.block.BlockException;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.http.HttpRefusals;
import java.util.concurrent.TimeoutException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.factory.SpringCloudCircuitBreakerFilterFactory;
import org.springframework.http.HttpStatus;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Gateway's {@code CircuitBreaker} route filter, which Gateway itself provides for Resilience4j alone. */
public final class SentinelCircuitBreakerFilterFactory extends SpringCloudCircuitBreakerFilterFactory {

    public SentinelCircuitBreakerFilterFactory(
            ReactiveSentinelCircuitBreakerFactory factory, ObjectProvider<DispatcherHandler> dispatcher) {
        super(factory, dispatcher);
    }

    /**
     * The route is already a resource. Entered twice, it would be charged twice, and its half-open breaker would refuse
     * its own probe. So a filter with the route's id, which is the default, gets a resource apart.
     */
    @Override
    public GatewayFilter apply(Config config) {
        String id = config.getId();
        if (id != null && id.equals(config.getRouteId())) {
            config.setName(Breakers.APART + id);
        }
        GatewayFilter breaker = super.apply(config);
        return new GatewayFilter() {
            @Override
            public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
                return breaker.filter(exchange, inner -> ignoringRefusals(inner, chain));
            }

            @Override
            public String toString() {
                return breaker.toString();
            }
        };
    }

    /**
     * Runs within the breaker's entry, and ends it if the backend's Sentinel refused. Gateway's exception for a listed
     * status comes after this, and has no headers to tell a refusal by.
     */
    private static Mono<Void> ignoringRefusals(ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(subscriber -> chain.filter(exchange).doOnSuccess(unused -> {
            Context context = ReactorContexts.get(subscriber);
            Entry entry = context == null ? null : context.getCurEntry();
            if (entry != null && exchange.getResponse().getHeaders().getFirst(HttpRefusals.HEADER) != null) {
                entry.end(Outcome.IGNORED);
            }
        }));
    }

    /** A refusal is never resumed, as the client would take the empty 200 for the backend's answer. */
    @Override
    protected Mono<Void> handleErrorWithoutFallback(Throwable thrown, boolean resumeWithoutError) {
        if (thrown instanceof TimeoutException) {
            return Mono.error(new ResponseStatusException(HttpStatus.GATEWAY_TIMEOUT, null, thrown));
        }
        return resumeWithoutError && !BlockException.isBlockException(thrown) ? Mono.empty() : Mono.error(thrown);
    }
}
