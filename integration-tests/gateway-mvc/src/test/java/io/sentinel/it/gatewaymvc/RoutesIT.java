package io.sentinel.it.gatewaymvc;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.sentinel.Sentinel;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.QuotaRule;
import io.sentinel.spring.observe.KnownResources;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions;
import org.springframework.cloud.gateway.server.mvc.handler.GatewayRouterFunctions;
import org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The server proxies with a guarded {@code RestClient}, to which it gives the outside client's path and method. */
@SpringBootTest(
        classes = RoutesIT.Edge.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"server.address=127.0.0.1", "server.shutdown=immediate", "spring.main.banner-mode=off"})
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RoutesIT {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static HttpServer backend;

    @Autowired
    Sentinel engine;

    @Autowired
    ManualTimeSource time;

    @Autowired
    MeterRegistry meters;

    @Autowired
    List<KnownResources> known;

    @Value("${local.server.port}")
    int port;

    @EnableAutoConfiguration
    static class Edge {

        @Bean
        ManualTimeSource time() {
            return new ManualTimeSource();
        }

        /** Gateway's routes, and among them one of the application's own. */
        @Bean
        RouterFunction<ServerResponse> routesInCode() {
            return proxied("tenants", "/tenants/{tenant}/**")
                    .andRoute(
                            RequestPredicates.path("/own"),
                            request -> ServerResponse.ok().build())
                    .and(proxied("reports", "/reports/**"))
                    .and(RouterFunctions.nest(RequestPredicates.path("/v2/{tenant}"), nested()));
        }

        private static RouterFunction<ServerResponse> nested() {
            return proxied("carts", "/carts/**")
                    .andRoute(
                            RequestPredicates.path("/shop/own"),
                            request -> ServerResponse.ok().build())
                    .andNest(RequestPredicates.path("/shop"), proxied("shop", "/**"))
                    .filter((request, next) -> next.handle(request));
        }

        private static RouterFunction<ServerResponse> proxied(String id, String path) {
            return GatewayRouterFunctions.route(id)
                    .GET(path, HandlerFunctions.http())
                    .before(BeforeFilterFunctions.uri(backendUrl()))
                    .build();
        }
    }

    @DynamicPropertySource
    static void routeToTheBackend(DynamicPropertyRegistry properties) throws IOException {
        backend = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        backend.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("X-Tokens", "60");
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        backend.start();
        // Spring Cloud 2025.0 renamed the keys.
        for (String server : List.of("mvc", "server.webmvc")) {
            String route = "spring.cloud.gateway." + server + ".routes[0].";
            properties.add(route + "id", () -> "files");
            properties.add(route + "uri", RoutesIT::backendUrl);
            properties.add(route + "predicates[0]", () -> "Path=/files/**");
        }
    }

    private static String backendUrl() {
        return "http://127.0.0.1:" + backend.getAddress().getPort();
    }

    @AfterEach
    void clearRules() {
        engine.rules().load();
    }

    @AfterAll
    static void stopTheBackend() {
        backend.stop(0);
    }

    private int status(String method, String path) throws IOException, InterruptedException {
        return send(method, path).statusCode();
    }

    private List<Integer> statuses(String... paths) throws IOException, InterruptedException {
        List<Integer> statuses = new ArrayList<>();
        for (String path : paths) {
            statuses.add(status("GET", path));
        }
        return statuses;
    }

    private HttpResponse<Void> send(String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return CLIENT.send(request, HttpResponse.BodyHandlers.discarding());
    }

    @Test
    @Order(1) // It lists every resource that there has been.
    void noPathOrMethodThatAClientChoosesBecomesANameOrATag() throws Exception {
        for (int i = 0; i < 60; i++) {
            assertThat(status(i % 10 == 0 ? "MADE-UP-" + i : "GET", "/files/token-" + i))
                    .isEqualTo(204);
        }
        assertThat(status("GET", "/token")).isEqualTo(404);

        List<String> names = List.of("files", "/files/**", "/**", "GET:" + backendUrl(), "OTHER:" + backendUrl());
        assertThat(engine.statistics().names()).containsExactlyInAnyOrderElementsOf(names);
        time.advance(Duration.ofSeconds(1));
        eventually(() -> assertThat(meters.find("sentinel.calls.passed").meters())
                .map(meter -> meter.getId().getTag("resource"))
                .containsExactlyInAnyOrderElementsOf(names));
    }

    @Test
    void aRuleOnTheRouteOrOnTheBackendRefuses() throws Exception {
        for (String resource : List.of("files", "/files/**", "GET:" + backendUrl())) {
            engine.rules().load(FlowRule.rate(resource, 0));

            assertThat(status("GET", "/files/1")).isEqualTo(429);
        }
    }

    @Test
    void aRuleOnARouteIdLimitsThatRouteAlone() throws Exception {
        engine.rules().load(new GatewayFlowRule("tenants").setCount(0));

        assertThat(statuses("/tenants/a/1", "/own", "/reports/1", "/files/1", "/none"))
                .containsExactly(429, 200, 204, 204, 404);
        assertThat(known)
                .anyMatch(routes -> routes.kind() == KnownResources.Kind.GATEWAY_ROUTE
                        && routes.names().containsAll(List.of("files", "tenants", "reports")));
    }

    @Test
    void aRouteKeepsItsIdInsideANest() throws Exception {
        String[] paths = {"/v2/a/carts/1", "/v2/a/shop/own", "/v2/a/shop/1", "/v2/a/none"};

        engine.rules().load(new GatewayFlowRule("carts").setCount(0));
        assertThat(statuses(paths)).containsExactly(429, 200, 204, 404);
        engine.rules().load(new GatewayFlowRule("shop").setCount(0));
        assertThat(statuses(paths)).containsExactly(204, 200, 429, 404);
        engine.rules()
                .load(QuotaRule.of("tenants", "1/day")
                        .setResources(List.of("carts"))
                        .setPer("path:tenant"));
        assertThat(statuses("/v2/a/carts/1", "/v2/a/carts/2", "/v2/b/carts/1")).containsExactly(204, 429, 204);
    }

    @Test
    void aGatewayRuleCountsByAVariableOfTheRoutesPath() throws Exception {
        engine.rules()
                .load(new GatewayFlowRule("tenants")
                        .setCount(1)
                        .setParamItem(
                                new GatewayParamFlowItem().setParseStrategy(5).setFieldName("tenant")));

        assertThat(statuses("/tenants/a/1", "/tenants/a/2", "/tenants/b/1")).containsExactly(204, 429, 204);
    }

    @Test
    void aGroupHasOneLimitOverRoutesAndSpellingsAndARefusalSpendsNothing() throws Exception {
        ApiDefinition exports = new ApiDefinition("exports")
                .setPredicateItems(Set.of(
                        new ApiPathPredicateItem().setPattern("/files/all"),
                        new ApiPathPredicateItem().setPattern("/reports/all")));
        engine.rules()
                .load(exports, new GatewayFlowRule("exports").setCount(1), new GatewayFlowRule("reports").setCount(1));

        assertThat(statuses("/files/all", "/reports/all", "/files/x/../%61ll", "/reports/1", "/reports/2"))
                .containsExactly(204, 429, 429, 204, 429);
    }

    @Test
    void quotasOnPathsAndOnARouteChargeTheBackendsCost() throws Exception {
        QuotaRule onPaths = QuotaRule.of("paths", "100/day").setPaths(List.of("/files/**"));
        QuotaRule onRoute = QuotaRule.of("route", "100/day").setResources(List.of("files"));
        for (QuotaRule rule : List.of(onPaths, onRoute)) {
            engine.rules().load(rule.setCost("response-header:X-Tokens"));

            assertThat(send("GET", "/files/1").headers().allValues("RateLimit"))
                    .singleElement()
                    .asString()
                    .startsWith('"' + rule.getName() + "-86400s\";r=40;");
            assertThat(statuses("/files/2", "/files/3", "/reports/1")).containsExactly(204, 429, 204);
        }
    }
}
