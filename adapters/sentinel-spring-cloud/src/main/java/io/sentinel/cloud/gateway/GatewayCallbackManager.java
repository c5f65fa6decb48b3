package io.sentinel.cloud.gateway;

import io.sentinel.block.BlockException;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.webflux.BlockRequestHandler;
import io.sentinel.spring.webflux.ExchangeOriginParser;
import io.sentinel.spring.webflux.RefusalWriter;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * The static way to set the callbacks of Gateway's routes. What is set here takes the place of a bean or property, for
 * every application in the JVM, until it is reset. Prefer beans.
 */
public final class GatewayCallbackManager {

    static volatile @Nullable BlockRequestHandler blockHandler;
    static volatile @Nullable ExchangeOriginParser originParser;

    private GatewayCallbackManager() {}

    /**
     * The handler that was set. Without one it is a handler that makes the response which the exchange's application
     * would give: that of {@code scg.fallback}, the handler bean, the block page or the default refusal. That handler
     * changes nothing in the exchange, and its result is never empty.
     */
    public static BlockRequestHandler getBlockHandler() {
        BlockRequestHandler handler = blockHandler;
        return handler != null ? handler : GatewayCallbackManager::configuredResponse;
    }

    private static Mono<ServerResponse> configuredResponse(ServerWebExchange exchange, Throwable thrown) {
        // A refusal that has crossed the network as a plain exception has no kind.
        BlockException refusal = BlockException.find(thrown)
                .orElseGet(() -> BlockException.remote(BlockException.Kind.CUSTOM, "", Duration.ZERO));
        ApplicationContext application = exchange.getApplicationContext();
        SentinelGatewayFilter filter = application == null
                ? null
                : application.getBeanProvider(SentinelGatewayFilter.class).getIfUnique();
        return filter == null
                ? RefusalWriter.asResponse(new HttpRefusals(Map.of(), false).responseTo(refusal))
                : filter.responseTo(exchange, refusal);
    }

    public static void setBlockHandler(BlockRequestHandler handler) {
        blockHandler = Objects.requireNonNull(handler, "handler");
    }

    public static void resetBlockHandler() {
        blockHandler = null;
    }

    public static void setRequestOriginParser(Function<ServerWebExchange, @Nullable String> parser) {
        originParser = parser::apply;
    }

    public static void resetRequestOriginParser() {
        originParser = null;
    }
}
