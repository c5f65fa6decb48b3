package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** An application on a real port and a fake clock. */
final class Running implements AutoCloseable {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final ManualTimeSource time = new ManualTimeSource();
    final ConfigurableApplicationContext context;

    /** What a tracer would put on the span of each request that has ended. */
    final List<Map<String, String>> spans = new CopyOnWriteArrayList<>();

    Running(WebApplicationType type, Class<?> application, String... properties) {
        ObservationHandler<Observation.Context> tracer = new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context observation) {
                return true;
            }

            @Override
            public void onStop(Observation.Context observation) {
                spans.add(observation.getAllKeyValues().stream()
                        .collect(Collectors.toMap(KeyValue::getKey, KeyValue::getValue)));
            }
        };
        context = new SpringApplicationBuilder(application)
                .web(type)
                .initializers(beans -> {
                    beans.getBeanFactory().registerSingleton("time", time);
                    beans.getBeanFactory().registerSingleton("tracer", tracer);
                })
                .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
    }

    Sentinel sentinel() {
        return context.getBean(Sentinel.class);
    }

    HttpResponse<String> send(String method, String path, String... headers) {
        String port = context.getEnvironment().getProperty("local.server.port");
        String base = context.getEnvironment().getProperty("server.servlet.context-path", "");
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + base + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofSeconds(30));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    int status(String path, String... headers) {
        return send("GET", path, headers).statusCode();
    }

    JsonNode json(String path) throws IOException {
        HttpResponse<String> response = send("GET", path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return new ObjectMapper().readTree(response.body());
    }

    JsonNode why(String resource) throws IOException {
        return json("/actuator/sentinel?resource=" + URLEncoder.encode(resource, StandardCharsets.UTF_8));
    }

    /** Lets the meters catch up first. */
    String scrape() {
        time.advance(Duration.ofSeconds(1));
        // The Prometheus client of Spring Boot 3.2 writes a comma after the last label.
        return send("GET", "/actuator/prometheus").body().replace("\",} ", "\"} ");
    }

    /** The nearest name, or nothing, by each name that matches nothing. */
    Map<String, String> unmatched() throws IOException {
        Map<String, String> nearest = new HashMap<>();
        json("/actuator/sentinel")
                .get("unmatchedRules")
                .forEach(finding -> nearest.put(
                        finding.get("name").asText(), finding.path("nearest").asText()));
        return nearest;
    }

    void loadRulesOn(String... resources) {
        sentinel()
                .rules()
                .load(Stream.of(resources).map(name -> FlowRule.rate(name, 100)).toArray(Rule[]::new));
    }

    @Override
    public void close() {
        context.close();
    }
}
