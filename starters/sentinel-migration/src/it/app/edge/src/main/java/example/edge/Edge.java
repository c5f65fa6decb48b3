package example.edge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.csp.sentinel.adapter.gateway.sc.callback.GatewayCallbackManager;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** A gateway that puts every failure into an envelope with the status 200, as many front ends expect. */
@SpringBootApplication
public class Edge {

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebExceptionHandler refusals() {
        return (exchange, failure) -> BlockException.isBlockException(failure)
                ? GatewayCallbackManager.getBlockHandler()
                        .handleRequest(exchange, failure)
                        .flatMap(usual -> envelope(exchange.getResponse(), "busy " + usual.statusCode().value()))
                : Mono.error(failure);
    }

    @Bean
    @Order(-1)
    WebExceptionHandler everythingElse() {
        return (exchange, failure) -> envelope(exchange.getResponse(), "failed");
    }

    private static Mono<Void> envelope(ServerHttpResponse response, String error) {
        response.setStatusCode(HttpStatus.OK);
        byte[] body = "{\"error\":\"%s\"}".formatted(error).getBytes(UTF_8);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
