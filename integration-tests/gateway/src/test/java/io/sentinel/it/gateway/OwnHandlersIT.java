package io.sentinel.it.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.cloud.gateway.GatewayCallbackManager;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.spring.webflux.BlockRequestHandler;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** A gateway with an exception handler of its own for refusals, and a catch-all of each kind. */
@Import(OwnHandlersIT.Handlers.class)
class OwnHandlersIT extends OverHttp {

    @Configuration(proxyBeanMethods = false)
    static class Handlers {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        WebExceptionHandler refusalHandler() {
            return (exchange, thrown) -> {
                if (!BlockException.isBlockException(thrown)
                        || exchange.getRequest().getQueryParams().containsKey("pass")) {
                    return Mono.error(thrown);
                }
                return GatewayCallbackManager.getBlockHandler()
                        .handleRequest(exchange, thrown)
                        .flatMap(usual ->
                                write(exchange, "busy: " + usual.statusCode().value()));
            };
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE + 1)
        WebExceptionHandler catchAllHandler() {
            return (exchange, thrown) -> write(exchange, "handler");
        }

        @Bean
        WebFilter catchAllFilter() {
            return (exchange, chain) -> chain.filter(exchange).onErrorResume(thrown -> write(exchange, "filter"));
        }

        @RestControllerAdvice
        static class CatchAllAdvice {

            @ExceptionHandler(Exception.class)
            ResponseEntity<String> any() {
                return ResponseEntity.ok("advice");
            }
        }

        private static Mono<Void> write(ServerWebExchange exchange, String text) {
            ServerHttpResponse response = exchange.getResponse();
            return response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(StandardCharsets.UTF_8))));
        }
    }

    @BeforeEach
    void refuseOrders() {
        engine.rules().load(new GatewayFlowRule("orders"));
    }

    @Test
    void theHandlerWithTheHighestPrecedenceAnswersOnAnUntouchedResponse() {
        Answer answer = get("/orders");

        assertThat(answer).extracting(Answer::status, Answer::body).containsExactly(200, "busy: 429");
        assertThat(answer.headers().names()).noneMatch(name -> name.equalsIgnoreCase("Content-Type"));
    }

    @Test
    void noCatchAllGetsARefusalThatItPassesOn() {
        assertThat(get("/orders?pass").body()).contains("Blocked by Sentinel");
    }

    @Test
    void theManagerGivesTheHandlerThatWasSetWhichMayBuildOnTheFormer() {
        BlockRequestHandler former = GatewayCallbackManager.getBlockHandler();
        BlockRequestHandler next = (exchange, refusal) -> former.handleRequest(exchange, refusal)
                .flatMap(usual ->
                        ServerResponse.status(usual.statusCode().value() + 1).build());
        GatewayCallbackManager.setBlockHandler(next);

        assertThat(GatewayCallbackManager.getBlockHandler()).isSameAs(next);
        assertThat(get("/orders").body()).isEqualTo("busy: 430");
    }

    @Test
    void theManagersHandlerNeedsNoApplication() {
        ServerResponse response = GatewayCallbackManager.getBlockHandler()
                .handleRequest(
                        MockServerWebExchange.from(MockServerHttpRequest.get("/")),
                        new FlowException("orders").toRuntimeException())
                .block();

        assertThat(response.statusCode().value()).isEqualTo(429);
    }
}
