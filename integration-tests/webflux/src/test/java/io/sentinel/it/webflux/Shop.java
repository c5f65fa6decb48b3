package io.sentinel.it.webflux;

import io.sentinel.Context;
import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.it.contract.Backend;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.resources.LoopResources;

/** The application under test. Server and clients share one event loop, so anything that blocked it would hang them all. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({Routes.class, Prices.class})
class Shop {

    record Reply(int code) {}

    static final class OutOfStock extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Counts the requests that have reached the application, and has the paths on which a filter does something. */
    static final class Door implements WebFilter {

        final AtomicInteger arrived = new AtomicInteger();

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            arrived.incrementAndGet();
            return switch (Objects.toString(exchange.getRequest().getHeaders().getFirst("X-Door"), "")) {
                case "refuse" -> Mono.error(new FlowException("door"));
                case "forget" -> chain.filter(exchange).contextWrite(all -> reactor.util.context.Context.empty());
                case "enter" ->
                    chain.filter(exchange).contextWrite(all -> ReactorContexts.put(all, Context.of("door", "porter")));
                case "retry" -> chain.filter(exchange).retry(1);
                default -> chain.filter(exchange);
            };
        }
    }

    @RestControllerAdvice(assignableTypes = {Routes.class, Routes.Advised.class})
    @Order(0)
    static class CatchAll {

        @ExceptionHandler(RuntimeException.class)
        ResponseEntity<String> any(RuntimeException e) {
            if (e instanceof ResponseStatusException chosen) {
                return ResponseEntity.status(chosen.getStatusCode()).body("chosen");
            }
            return ResponseEntity.status(e instanceof IllegalArgumentException ? 400 : 500)
                    .body("catch-all");
        }
    }

    @RestControllerAdvice(assignableTypes = Routes.Advised.class)
    @Order(1)
    static class NamedAdvice {

        @ExceptionHandler(BlockException.class)
        Mono<ResponseEntity<String>> refused(BlockException e, ServerWebExchange exchange) {
            return Mono.just(ResponseEntity.status(503)
                    .body(e.getResourceName() + " at " + exchange.getRequest().getPath()));
        }
    }

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    Backend backend() {
        return new Backend();
    }

    @Bean
    Door door() {
        return new Door();
    }

    @Bean
    ReactorResourceFactory oneEventLoop() {
        ReactorResourceFactory resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false);
        resources.setLoopResourcesSupplier(() -> LoopResources.create("only-loop", 1, true));
        resources.setShutdownQuietPeriod(Duration.ZERO);
        return resources;
    }

    @Bean
    RouterFunction<ServerResponse> functions(Backend backend, Prices prices) {
        return RouterFunctions.route()
                .path(
                        "/fn",
                        nested -> nested.GET(
                                        "/users/{id}",
                                        request -> ServerResponse.ok().bodyValue("user"))
                                .route(
                                        RequestPredicates.path("/work"),
                                        request ->
                                                Mono.fromFuture(backend.work()).flatMap(ServerResponse.ok()::bodyValue))
                                .route(
                                        RequestPredicates.GET("/two").or(RequestPredicates.GET("/two/")),
                                        request -> ServerResponse.ok().build())
                                .GET("/price", request -> prices.bare().flatMap(ServerResponse.ok()::bodyValue))
                                .GET(
                                        "/price-in-body",
                                        request -> ServerResponse.ok().body(prices.bare(), String.class))
                                .GET("/reply", request -> ServerResponse.ok().bodyValue(new Reply(7)))
                                .GET("/missing", request -> Mono.error(new ResponseStatusException(HttpStatus.GONE)))
                                .GET("/boom", request -> {
                                    throw new IllegalStateException("boom");
                                }))
                .build();
    }
}
