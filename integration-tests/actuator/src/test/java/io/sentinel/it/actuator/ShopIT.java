package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.block.ParamFlowException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SentinelGatewayConstants;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.MapPropertySource;

/** One Spring MVC application. Each test has resources of its own. */
@ExtendWith(OutputCaptureExtension.class)
@Timeout(120)
class ShopIT {

    private static final String FILE_SOURCE = "flow-sentinel-file-datasource";
    private static final String RULES = """
            [{"resource": "GET:/shop/search", "count": 1, "intervalSec": 3600, "shadow": true},
             {"resource": "GET:/shop/orders/{id}", "count": 2, "intervalSec": 3600}]
            """;

    private static Path file;
    private static Running app;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        file = Files.writeString(directory.resolve("flow.json"), RULES);
        app = new Running(
                WebApplicationType.SERVLET,
                Shop.class,
                "server.servlet.context-path=/shop",
                "spring.cloud.sentinel.http-method-specify=true",
                "spring.cloud.sentinel.http.origin-header=X-Caller",
                "spring.cloud.sentinel.flow.cold-factor=4",
                "spring.cloud.sentinel.rules.flow[0].resource=GET:/shop/orders/{id}",
                "spring.cloud.sentinel.rules.flow[0].count=50",
                "spring.cloud.sentinel.rules.flow[0].interval-sec=3600",
                "spring.cloud.sentinel.datasource.flow.file.file=" + file,
                "spring.cloud.sentinel.datasource.flow.file.rule-type=flow",
                "spring.cloud.sentinel.datasource.flow.file.recommend-refresh-ms=50");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void unloadRules() {
        app.sentinel().rules().load();
    }

    private static void openBreakerOf(String resource) {
        try (Entry entry = app.sentinel().entry(resource)) {
            entry.setError(new IllegalStateException());
        }
    }

    private static DegradeRule touchyBreakerOn(String resource) {
        return DegradeRule.errorRatio(resource, 0.5)
                .measuredOver(Duration.ofSeconds(1), 1)
                .openFor(Duration.ofHours(1));
    }

    @Test
    void aShadowRuleFromAFileRefusesNothingAndShowsInTheMetersAndTheEndpoint() throws IOException {
        assertThat(IntStream.range(0, 3).map(i -> app.status("/search"))).containsOnly(200);

        assertThat(app.scrape())
                .contains("sentinel_calls_would_refuse_total{resource=\"GET:/shop/search\"} 2.0")
                .contains("sentinel_calls_passed_total{resource=\"GET:/shop/search\"} 3.0")
                .contains("sentinel_calls_refused_total{kind=\"flow\",resource=\"GET:/shop/search\"} 0.0");
        JsonNode why = app.why("GET:/shop/search");
        assertThat(why.at("/rules/0/shadow").asBoolean()).isTrue();
        assertThat(why.at("/rules/0/source").asText()).isEqualTo(FILE_SOURCE);
        assertThat(why.at("/totals/wouldRefuse").asInt()).isEqualTo(2);
        assertThat(why.at("/latestRefusals/0/shadow").asBoolean()).isTrue();
    }

    @Test
    void theEndpointSaysWhyAResourceIsRefused(CapturedOutput log) throws IOException {
        assertThat(IntStream.range(0, 3).map(i -> app.status("/orders/" + i, "X-Caller", "mobile")))
                .containsExactly(200, 200, 429);

        JsonNode why = app.why("GET:/shop/orders/{id}");
        assertThat(why.get("known").asBoolean()).isTrue();
        assertThat(why.get("rules")).hasSize(1);
        assertThat(why.at("/rules/0/count").asInt()).isEqualTo(2);
        assertThat(why.at("/rules/0/use/used").asInt()).isEqualTo(2);
        assertThat(why.at("/replacedRules/0/count").asInt()).isEqualTo(50);
        assertThat(why.at("/origins/mobile/lastMinute/refused").asInt()).isEqualTo(1);
        assertThat(why.at("/totals/refusedByKind/flow").asInt()).isEqualTo(1);
        assertThat(why.at("/latestRefusals/0/origin").asText()).isEqualTo("mobile");
        assertThat(why.at("/latestRefusals/0/rule/source").asText()).isEqualTo(FILE_SOURCE);
        assertThat(app.json("/actuator/sentinel")
                        .at("/resources/GET:~1shop~1orders~1{id}/lastMinute/passed")
                        .asInt())
                .isEqualTo(2);

        app.time.advance(Duration.ofSeconds(30));
        assertThat(log).contains("1 to \"GET:/shop/orders/{id}\" (flow)");
    }

    @Test
    void theEndpointHasTheDocumentedFieldsAndIsReadOnly() throws IOException {
        JsonNode all = app.json("/actuator/sentinel");

        assertThat(all.fieldNames())
                .toIterable()
                .contains("logDir", "logUsePid", "blockPage", "consoleServer", "clientIp", "heartbeatIntervalMs");
        assertThat(all.get("appName").textValue()).isEqualTo("shop");
        assertThat(all.get("coldFactor").textValue()).isEqualTo("4");
        assertThat(all.get("clientPort").textValue()).isEqualTo("8719");
        assertThat(all.get("metricsFileSize").longValue()).isEqualTo(52_428_800);
        assertThat(all.get("metricsFileCharset").textValue()).isEqualTo("UTF-8");
        assertThat(all.get("totalMetricsFileCount").intValue()).isEqualTo(6);
        assertThat(all.at("/filter/urlPatterns/0").textValue()).isEqualTo("/**");
        assertThat(all.at("/datasource/flow/file/ruleType").textValue()).isEqualTo("flow");
        assertThat(all.get("rules").fieldNames())
                .toIterable()
                .contains("flowRules", "degradeRules", "systemRules", "authorityRule", "paramFlowRule");
        assertThat(all.at("/rules/flowRules"))
                .extracting(rule ->
                        rule.get("count").asInt() + " " + rule.get("tier").asText() + " " + rule.get("replaced"))
                .containsExactly("1 data-source false", "2 data-source false", "50 application true");
        assertThat(app.send("POST", "/actuator/sentinel").statusCode()).isEqualTo(405);
    }

    @Test
    void neitherARequestsKeyNorOneInARuleIsShown(CapturedOutput log) throws IOException {
        GatewayParamFlowItem apiKey = new GatewayParamFlowItem()
                .setParseStrategy(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER)
                .setFieldName("X-Api-Key");
        app.sentinel()
                .rules()
                .load(
                        ParamFlowRule.rate("GET:/shop/keyed", 1, Duration.ofHours(1))
                                .per(apiKey)
                                .except("s3cret-gold", 9),
                        ParamFlowRule.rate("login", 0, Duration.ofHours(1)).perArgument(0));
        assertThat(IntStream.range(0, 2).map(i -> app.status("/keyed", "X-Api-Key", "s3cret-key")))
                .containsExactly(200, 429);
        assertThatThrownBy(() -> app.sentinel().entry(EntryRequest.of("login").args("s3cret-argument")))
                .isInstanceOf(ParamFlowException.class);
        app.time.advance(Duration.ofSeconds(30));

        JsonNode why = app.why("GET:/shop/keyed");
        assertThat(why.at("/rules/0/use/keysAtLimit").asInt()).isEqualTo(1);
        assertThat(why.at("/latestRefusals/0/rule/paramFlowItemList/0/count").asInt())
                .isEqualTo(9);
        assertThat(app.why("login").get("latestRefusals")).hasSize(1);
        assertThat(List.of(why, app.why("login"), app.json("/actuator/sentinel"), app.scrape(), app.spans, log)
                        .toString())
                .doesNotContain("s3cret");
        assertThat(app.status("/keyed", "X-Api-Key", "s3cret-gold")).isEqualTo(200);
    }

    @Test
    void theSecretsOfAnyKindOfStoreAreMasked() throws IOException {
        String prefix = "spring.cloud.sentinel.datasource.later.vault.";
        app.context
                .getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "later",
                        Map.of(prefix + "role-id", "s3cret", prefix + "server-addr", "https://me:s3cret@vault:8200")));
        try {
            JsonNode all = app.json("/actuator/sentinel");
            assertThat(all.at("/datasource/later/vault/serverAddr").asText()).isEqualTo("https://******@vault:8200");
            assertThat(all.toString()).contains("roleId").doesNotContain("s3cret");
        } finally {
            app.context.getEnvironment().getPropertySources().remove("later");
        }
    }

    @Test
    void aFaultySourceMakesHealthUnknownAndLeavesTheApplicationUp() throws IOException {
        JsonNode well = app.json("/actuator/health").at("/components/sentinel");
        assertThat(well.get("status").asText()).isEqualTo("UP");
        assertThat(well.at("/details/enabled").asBoolean()).isTrue();
        assertThat(well.at("/details/dashboard/status").asText()).isEqualTo("UNKNOWN");
        assertThat(well.at("/details/dataSource/" + FILE_SOURCE + "/status").asText())
                .isEqualTo("UP");

        try {
            Files.writeString(file, "[{\"resource\": \"a\", \"count\": -5}]");
            await().untilAsserted(() -> assertThat(app.json("/actuator/health/sentinel")
                            .at("/details/dataSource/" + FILE_SOURCE + "/description")
                            .asText())
                    .contains("count is -5"));

            JsonNode health = app.json("/actuator/health");
            assertThat(health.get("status").asText()).isEqualTo("UP");
            assertThat(health.at("/components/sentinel/status").asText()).isEqualTo("UNKNOWN");
            assertThat(app.scrape()).contains("sentinel_source_healthy{source=\"" + FILE_SOURCE + "\"} 0.0");
        } finally {
            Files.writeString(file, RULES);
            await().until(() -> app.sentinel().rules().sources().get(0).problem() == null);
        }
    }

    @Test
    void routesAndMethodsAreKnownBeforeTheirFirstCall(CapturedOutput log) throws IOException {
        app.loadRulesOn(
                "GET:/shop/idle",
                "POST:/shop/api/carts/{id}",
                "price",
                Shop.Prices.class.getName() + ":discount(java.lang.String)",
                "nightly-export",
                "/idle",
                "GET:/shop/api/carts/7",
                "prices",
                "GET:/shop/actuator/health");

        assertThat(app.unmatched())
                .containsOnlyKeys("/idle", "GET:/shop/api/carts/7", "prices", "GET:/shop/actuator/health")
                .containsEntry("/idle", "GET:/shop/idle")
                .containsEntry("GET:/shop/api/carts/7", "POST:/shop/api/carts/{id}")
                .containsEntry("prices", "price");
        assertThat(app.why("/idle").get("nearest").asText()).isEqualTo("GET:/shop/idle");
        app.time.advance(Duration.ofSeconds(30));
        assertThat(log.toString()).containsOnlyOnce("Rules that match nothing so far");
    }

    @Test
    void aRefusalShowsOnTheRequestsObservation() {
        app.sentinel().rules().load(FlowRule.rate("GET:/shop/traced", 1, Duration.ofHours(1)));
        assertThat(IntStream.range(0, 2).map(i -> app.status("/traced"))).containsExactly(200, 429);

        await().untilAsserted(() -> assertThat(app.spans)
                .filteredOn(span -> "/traced".equals(span.get("uri")))
                .extracting(span -> span.get("status") + " " + span.get("sentinel.refusal.kind") + " "
                        + span.get("sentinel.refusal.resource"))
                .containsExactlyInAnyOrder("200 null null", "429 flow GET:/shop/traced"));
        assertThat(app.scrape()).containsPattern("http_server_requests_seconds_count.*status=\"429\",uri=\"/traced\"");
    }

    @Test
    void transitionsAndRuleChangesReachEventListeners() throws IOException {
        Shop shop = app.context.getBean(Shop.class);
        app.sentinel().rules().load(touchyBreakerOn("stock"));
        openBreakerOf("stock");

        assertThat(shop.changes).anyMatch(change -> change.rules().equals(List.of(touchyBreakerOn("stock"))));
        assertThat(shop.alerts).contains("stock is OPEN");
        assertThat(app.json("/actuator/sentinel").at("/breakers/stock/0").asText())
                .isEqualTo("OPEN");
        assertThat(app.why("stock").at("/rules/0/use/state").asText()).isEqualTo("OPEN");
    }

    @Test
    void anAdaptiveLimitShowsInTheMetersAndTheEndpoint() throws IOException {
        app.sentinel().rules().load(FlowRule.adaptiveConcurrency("reports", 7));
        try (Entry entry = app.sentinel().entry("reports")) {
            assertThat(app.scrape()).contains("sentinel_adaptive_limit{resource=\"reports\"} 7.0");
            JsonNode limit = app.why("reports").get("adaptiveLimit");
            assertThat(limit.get("state").asText()).isEqualTo("OPEN");
            assertThat(limit.get("limit").asInt()).isEqualTo(7);
        }
    }

    @Test
    void aNameStaysOneLabelAndScrapesChangeNothing() {
        app.sentinel().entry("a\"} 1\nb\\").exit();
        String line = "sentinel_calls_passed_total{resource=\"a\\\"} 1\\nb\\\\\"} 1.0";

        assertThat(app.scrape().lines()).contains(line);
        assertThat(app.scrape().lines()).contains(line);
    }

    @Test
    void theDashboardAndTheAlertsUseOnlyWhatAScrapeHas() throws IOException {
        app.sentinel().rules().load(touchyBreakerOn("payments"), FlowRule.adaptiveConcurrency("payments", 9));
        openBreakerOf("payments");
        Scrape scrape = new Scrape(app.scrape());

        assertThat(Queries.ofDashboard()).hasSizeGreaterThan(10).allSatisfy(scrape::assertAnswers);
        assertThat(Queries.ofAlerts()).hasSize(5).allSatisfy(scrape::assertAnswers);
        for (String wrong : List.of(
                "rate(sentinel_calls_blocked_total[5m])",
                "sentinel_breakers{state=\"half_open\"}",
                "sum by (kind) (sentinel_calls_passed_total)")) {
            assertThatThrownBy(() -> scrape.assertAnswers(new Queries.Query(wrong, "")))
                    .isInstanceOf(AssertionError.class);
        }
    }
}
