package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.reactor.SentinelReactorTransformer;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.SentinelGatewayConstants;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/** One application with routes of WebFlux and of Gateway. */
@Timeout(120)
class ReactiveIT {

    private static Running app;

    @EnableAutoConfiguration
    @RestController
    static class Edge {

        @GetMapping({"/items/{id}", "/idle"})
        String ok() {
            return "ok";
        }

        @GetMapping("/deep")
        Mono<String> deep() {
            return Mono.just("ok").transform(new SentinelReactorTransformer<>("stock"));
        }

        @Bean
        RouterFunction<ServerResponse> routes() {
            return RouterFunctions.route()
                    .path(
                            "/api",
                            api -> api.GET(
                                    "/carts/{id}",
                                    request -> ServerResponse.ok().build()))
                    .build();
        }

        @Bean
        RouteLocator gatewayRoutes(RouteLocatorBuilder builder) {
            return builder.routes()
                    .route("orders", route -> route.path("/orders/**").uri("forward:/idle"))
                    .route("payments", route -> route.path("/payments/**").uri("forward:/idle"))
                    .build();
        }
    }

    @BeforeAll
    static void start() {
        app = new Running(
                WebApplicationType.REACTIVE,
                Edge.class,
                "spring.cloud.gateway.server.webflux.enabled=true",
                "spring.cloud.gateway.enabled=true",
                "spring.cloud.sentinel.filter.enabled=true");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @ParameterizedTest
    @CsvSource({"/items/7, /items/{id}", "/deep, stock", "/orders/7, orders"})
    void aRefusalShowsOnTheRequestsObservation(String path, String resource) throws IOException {
        app.sentinel().rules().load(FlowRule.rate(resource, 0));
        assertThat(app.status(path)).isEqualTo(429);

        await().untilAsserted(() -> assertThat(app.spans)
                .filteredOn(span -> path.equals(span.get("http.url")))
                .extracting(span -> span.get("sentinel.refusal.kind") + " " + span.get("sentinel.refusal.resource"))
                .containsExactly("flow " + resource));
        assertThat(app.why(resource).get("latestRefusals")).hasSize(1);
    }

    @Test
    void routesAndGroupsAreKnownBeforeTheirFirstCall() throws IOException {
        ApiDefinition group =
                new ApiDefinition("public").setPredicateItems(Set.of(new ApiPathPredicateItem().setPattern("/public")));
        app.sentinel()
                .rules()
                .load(
                        group,
                        new GatewayFlowRule("public")
                                .setResourceMode(SentinelGatewayConstants.RESOURCE_MODE_CUSTOM_API_NAME)
                                .setCount(5),
                        new GatewayFlowRule("payments").setCount(5),
                        new GatewayFlowRule("payment").setCount(5),
                        FlowRule.rate("/idle", 5),
                        FlowRule.rate("/api/carts/{id}", 5),
                        FlowRule.rate("/carts/{id}", 5));

        assertThat(app.unmatched()).isEqualTo(Map.of("payment", "payments", "/carts/{id}", "/api/carts/{id}"));
    }

    @Test
    void healthAndMetersWorkOnTheReactiveStack() throws IOException {
        app.sentinel().entry("job").exit();

        assertThat(app.json("/actuator/health/sentinel").get("status").asText()).isEqualTo("UP");
        assertThat(app.scrape()).contains("sentinel_calls_passed_total{resource=\"job\"} 1.0");
    }
}
