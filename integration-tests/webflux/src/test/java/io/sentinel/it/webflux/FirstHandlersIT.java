package io.sentinel.it.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.webflux.SentinelWebFluxAutoConfiguration;
import io.sentinel.block.BlockException;
import io.sentinel.it.contract.Patience;
import io.sentinel.rule.FlowRule;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatusCode;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.reactive.config.EnableWebFlux;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** An exception handler with the highest precedence is asked once, whether it is registered before ours or after. */
class FirstHandlersIT {

    @EnableWebFlux
    static class Application {

        @Bean
        RouterFunction<ServerResponse> routes() {
            return RouterFunctions.route()
                    .GET("/ping", request -> ServerResponse.ok().build())
                    .build();
        }

        @Bean
        Shop.Door door() {
            return new Shop.Door();
        }
    }

    @AutoConfiguration(after = SentinelWebFluxAutoConfiguration.class)
    static class OwnHandler {

        final AtomicInteger asked = new AtomicInteger();

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        WebExceptionHandler ownHandler() {
            return (exchange, thrown) -> {
                asked.incrementAndGet();
                if (!(thrown instanceof BlockException)
                        || exchange.getRequest().getQueryParams().containsKey("pass")) {
                    return Mono.error(thrown);
                }
                exchange.getResponse().setStatusCode(HttpStatusCode.valueOf(503));
                return exchange.getResponse().setComplete();
            };
        }
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void itAnswersARoutesRefusalAndAFiltersOrPassesThemOn(boolean fromALibrary) {
        ReactiveWebApplicationContextRunner runner = new ReactiveWebApplicationContextRunner()
                .withUserConfiguration(Application.class)
                .withConfiguration(
                        AutoConfigurations.of(SentinelAutoConfiguration.class, SentinelWebFluxAutoConfiguration.class));

        (fromALibrary
                        ? runner.withConfiguration(AutoConfigurations.of(OwnHandler.class))
                        : runner.withUserConfiguration(OwnHandler.class))
                .run(context -> {
                    context.getBean(Sentinel.class).rules().load(FlowRule.rate("/ping", 0));
                    WebTestClient client = WebTestClient.bindToApplicationContext(context)
                            .configureClient()
                            .responseTimeout(Patience.PATIENCE)
                            .build();

                    for (String door : new String[] {"open", "refuse"}) {
                        client.get()
                                .uri("/ping")
                                .header("X-Door", door)
                                .exchange()
                                .expectStatus()
                                .isEqualTo(503);
                        client.get()
                                .uri("/ping?pass")
                                .header("X-Door", door)
                                .exchange()
                                .expectStatus()
                                .isEqualTo(429);
                    }
                    assertThat(context.getBean(OwnHandler.class).asked).hasValue(4);
                });
    }
}
