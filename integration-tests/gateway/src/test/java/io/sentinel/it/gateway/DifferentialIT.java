package io.sentinel.it.gateway;

import io.sentinel.it.contract.WebDifferential;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.GatewayFilterSpec;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.cloud.gateway.route.builder.UriSpec;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** With no rule, the starter changes nothing that a client or the application can see. */
class DifferentialIT extends WebDifferential {

    DifferentialIT() {
        super(Application.class);
    }

    /** The last column is a part of the response, which shows that the request did what it is here for. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    GET /deny | | | 444
                    GET /relabel/200 | | | 499
                    GET /echo?a=b+c&d=%2B&e | X-One: 1 & x-one: 2 & Cookie: k=v | | a=b+c
                    POST /echo | Content-Type: text/plain & X-One: 1 & x-one: 2 | grüße | gr
                    PROPFIND /a%20b;v=1/echo | X-Priority: critical | | critical
                    GET /edited/echo | X-Caller: me & X-Tenant: mine & X-Plan: gold | | X-Tenant: edge
                    POST /rewritten/echo | Content-Type: text/plain | quiet | QUIET
                    POST /retried/503 | Content-Type: text/plain | again | 503
                    GET /204 | | | 204
                    GET /304 | | | 304
                    HEAD /200 | | | 200
                    GET /444 | | | 444
                    GET /500 | | | 500
                    GET /refusing | | | Sentinel-Refusal
                    GET /hang-up | | | PrematureCloseException
                    GET /redirect | | | 302
                    GET /forward | | | local
                    GET /broken | | | IllegalStateException
                    GET /nowhere | | | 404
                    """)
    void theAnswerIsTheSame(String line, String header, String body, String part) throws IOException {
        assertSameAnswer(line, header, body, part);
    }

    @EnableAutoConfiguration
    @RestController
    static class Application {

        /** Spring would end Reactor Netty's global event loops with this application, and other tests use them. */
        @Bean
        ReactorResourceFactory ownEventLoop() {
            ReactorResourceFactory resources = new ReactorResourceFactory();
            resources.setUseGlobalResources(false);
            resources.setShutdownQuietPeriod(Duration.ZERO);
            return resources;
        }

        /** In place of Spring Boot's error page, which has the time and the request's id. */
        @Bean
        @Order(-2)
        WebExceptionHandler exceptionTypes() {
            return (exchange, thrown) -> {
                ServerHttpResponse response = exchange.getResponse();
                if (response.isCommitted()) {
                    return Mono.error(thrown);
                }
                response.setRawStatusCode(
                        thrown instanceof ErrorResponse chosen
                                ? chosen.getStatusCode().value()
                                : 500);
                response.getHeaders().set("X-Exception", thrown.getClass().getName());
                return response.setComplete();
            };
        }

        @Bean
        RouteLocator routes(RouteLocatorBuilder builder) {
            RouteLocatorBuilder.Builder routes = builder.routes();
            Map<String, Function<GatewayFilterSpec, UriSpec>> filters = Map.of(
                    "relabel", spec -> spec.setStatus(499),
                    "edited",
                            spec -> spec.removeRequestHeader("X-Caller")
                                    .setRequestHeader("X-Tenant", "edge")
                                    .addRequestHeader("X-Plan", "free"),
                    "rewritten",
                            spec -> spec.modifyRequestBody(
                                    String.class,
                                    String.class,
                                    (exchange, text) -> Mono.just(text.toUpperCase(Locale.ROOT))),
                    "retried", spec -> spec.retry(retry -> retry.setRetries(1).setMethods(HttpMethod.POST)),
                    "redirect", spec -> spec.redirect(302, "http://shop.test/elsewhere"),
                    "broken", spec -> spec.filter((exchange, chain) -> Mono.error(new IllegalStateException())));
            filters.forEach((id, filter) -> routes.route(
                    id, route -> route.path("/" + id + "/**").filters(filter).uri(Upstream.URL)));
            return routes.route(
                            "deny",
                            route -> route.path("/deny")
                                    .filters(spec -> spec.setStatus(444))
                                    .uri("no://op"))
                    .route("forward", route -> route.path("/forward").uri("forward:/local"))
                    .route(
                            "rest",
                            route -> route.not(path -> path.path("/nowhere")).uri(Upstream.URL))
                    .build();
        }

        @GetMapping("/local")
        String local() {
            return "local";
        }

        @Bean
        GlobalFilter types() {
            return new Types();
        }

        private static final class Types implements GlobalFilter, Ordered {

            @Override
            public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
                exchange.getResponse().getHeaders().set("X-Types", typesIn(exchange));
                return chain.filter(exchange);
            }

            @Override
            public int getOrder() {
                return -10;
            }
        }

        /** What frameworks test the types of. */
        private static String typesIn(ServerWebExchange exchange) {
            ServerHttpRequest request = exchange.getRequest();
            Object server = ServerHttpRequestDecorator.getNativeRequest(request);
            return String.join(
                    " ",
                    exchange.getClass().getSimpleName(),
                    exchange.getResponse().getClass().getSimpleName(),
                    server.getClass().getSimpleName(),
                    String.valueOf(request instanceof AbstractServerHttpRequest));
        }
    }
}
