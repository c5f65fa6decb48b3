package io.sentinel.it.gatewaymvc;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** The server proxies with a guarded {@code RestClient}, to which it gives the outside client's path and method. */
@SpringBootTest(
        classes = NamesIT.Edge.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"server.address=127.0.0.1", "server.shutdown=immediate", "spring.main.banner-mode=off"})
class NamesIT {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static HttpServer backend;

    @Autowired
    Sentinel engine;

    @Autowired
    ManualTimeSource time;

    @Autowired
    MeterRegistry meters;

    @Value("${local.server.port}")
    int port;

    @EnableAutoConfiguration
    static class Edge {

        @Bean
        ManualTimeSource time() {
            return new ManualTimeSource();
        }
    }

    @DynamicPropertySource
    static void routeToTheBackend(DynamicPropertyRegistry properties) throws IOException {
        backend = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        backend.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        backend.start();
        // Spring Cloud 2025.0 renamed the keys.
        for (String server : List.of("mvc", "server.webmvc")) {
            String route = "spring.cloud.gateway." + server + ".routes[0].";
            properties.add(route + "id", () -> "files");
            properties.add(route + "uri", NamesIT::backendUrl);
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
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return CLIENT.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    @Test
    void noPathOrMethodThatAClientChoosesBecomesANameOrATag() throws Exception {
        for (int i = 0; i < 60; i++) {
            assertThat(status(i % 10 == 0 ? "MADE-UP-" + i : "GET", "/files/token-" + i))
                    .isEqualTo(204);
        }
        assertThat(status("GET", "/token")).isEqualTo(404);

        List<String> names = List.of("/files/**", "/**", "GET:" + backendUrl(), "OTHER:" + backendUrl());
        assertThat(engine.statistics().names()).containsExactlyInAnyOrderElementsOf(names);
        time.advance(Duration.ofSeconds(1));
        eventually(() -> assertThat(meters.find("sentinel.calls.passed").meters())
                .map(meter -> meter.getId().getTag("resource"))
                .containsExactlyInAnyOrderElementsOf(names));
    }

    @Test
    void aRuleOnTheRouteOrOnTheBackendRefuses() throws Exception {
        for (String resource : List.of("/files/**", "GET:" + backendUrl())) {
            engine.rules().load(FlowRule.rate(resource, 0));

            assertThat(status("GET", "/files/1")).isEqualTo(429);
        }
    }
}
