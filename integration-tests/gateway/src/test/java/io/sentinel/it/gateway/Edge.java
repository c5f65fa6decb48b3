package io.sentinel.it.gateway;

import io.sentinel.cloud.circuitbreaker.ReactiveSentinelCircuitBreakerFactory;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.SentinelGatewayConstants;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.time.ManualTimeSource;
import java.util.List;
import java.util.Set;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.circuitbreaker.Customizer;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The gateway under test. Its routes are in {@code application.yml}. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
class Edge {

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    HttpFailureJudge judge() {
        return HttpFailureJudge.byStatus()
                .failingWhen(result -> result.adapter().equals("gateway") && result.status() == 408);
    }

    @Bean
    Customizer<ReactiveSentinelCircuitBreakerFactory> breakers() {
        return factory ->
                factory.configure(builder -> builder.rules(List.of(onFirstError("any"))), "stock-backend", "unnamed");
    }

    @Bean
    RouteLocator routesInCode(RouteLocatorBuilder routes) {
        return routes.routes()
                .route(
                        "coded",
                        route -> route.path("/coded/**")
                                .filters(filters -> filters.setRequestHeader("X-Caller", "edge")
                                        .removeRequestHeader("X-Caller"))
                                .uri(Upstream.URL))
                .build();
    }

    /** Lets the contract's faults happen in the gateway, and not across the network. */
    @Bean
    Faulty faultyFilter() {
        return new Faulty();
    }

    static final class Faulty implements GlobalFilter, Ordered {

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
            Upstream.BACKEND.raisePlantedFault();
            return chain.filter(exchange);
        }

        @Override
        public int getOrder() {
            return 0;
        }
    }

    @Bean
    RouterFunction<ServerResponse> fallback() {
        return RouterFunctions.route()
                .GET("/fallback", request -> ServerResponse.ok().bodyValue("fallback"))
                .build();
    }

    static DegradeRule onFirstError(String resource) {
        return DegradeRule.errorCount(resource, 0).setMinRequestAmount(1);
    }

    static ApiDefinition group(String name, String prefix) {
        return new ApiDefinition(name)
                .setPredicateItems(Set.of(new ApiPathPredicateItem()
                        .setMatchStrategy(SentinelGatewayConstants.URL_MATCH_STRATEGY_PREFIX)
                        .setPattern(prefix)));
    }
}
