package io.sentinel.spring.webflux;

import io.sentinel.block.BlockException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** For adapters: how a request that has no route yet is given its origin and its refusal. Gateway has its own ways. */
public interface FilterCallbacks {

    @Nullable
    String originOf(ServerWebExchange exchange);

    Mono<Void> answer(ServerWebExchange exchange, BlockException refusal);

    /** As for a WebFlux route. */
    static FilterCallbacks ofWebFlux(ExchangeOrigins origins, RefusalWriter writer) {
        return new FilterCallbacks() {
            @Override
            public @Nullable String originOf(ServerWebExchange exchange) {
                return origins.of(exchange, WebFluxCallbackManager.originParser);
            }

            @Override
            public Mono<Void> answer(ServerWebExchange exchange, BlockException refusal) {
                return writer.write(exchange, refusal, WebFluxCallbackManager.blockHandler);
            }
        };
    }
}
