package io.sentinel.it.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.cloud.gateway.GatewayCallbackManager;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Which headers the gateway believes, and which it sends. */
class HeadersIT extends OverHttp {

    @ParameterizedTest
    @ValueSource(strings = {"removing", "setting", "adding", "mapping", "coded"})
    void anAllowListNeverBelievesAHeaderThatTheRouteEdits(String route) {
        engine.rules().load(new AuthorityRule().setResource(route).setLimitApp("admin"));

        assertThat(status("/" + route + "/200", "X-Caller", "admin")).isEqualTo(403);

        GatewayCallbackManager.setRequestOriginParser(
                exchange -> exchange.getRequest().getHeaders().getFirst("X-Caller"));
        assertThat(status("/" + route + "/200", "X-Caller", "admin")).isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"setting", "adding", "mapping"})
    void theRoutesOwnValueCounts(String route) {
        engine.rules()
                .load(
                        new AuthorityRule().setResource(route).setLimitApp("edge-200"),
                        new GatewayFlowRule(route).setCount(1).setParamItem(byCaller()));

        assertThat(status("/" + route + "/200", "X-Caller", "one")).isEqualTo(200);
        assertThat(status("/" + route + "/200", "X-Caller", "another")).isEqualTo(429);
    }

    @Test
    void theBackendGetsEachEditOnce() {
        assertThat(get("/adding/echo", "X-Caller", "me").body().lines())
                .filteredOn(line -> line.startsWith("X-Caller"))
                .containsExactly("X-Caller: me", "X-Caller: edge-echo");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aRuleThatCountsByARemovedHeaderIsReported(CapturedOutput log) {
        engine.rules()
                .load(new GatewayFlowRule("removing")
                        .setCount(1)
                        .setIntervalSec(86_400)
                        .setParamItem(byCaller()));

        assertThat(status("/removing/200", "X-Caller", "me", "X-Priority", "critical"))
                .isEqualTo(200);
        assertThat(status("/removing/200", "X-Caller", "another"))
                .as("counted by address")
                .isEqualTo(429);

        assertThat(log.getAll())
                .containsOnlyOnce("the header X-Caller, but the route removing removes it")
                .doesNotContain("the header X-Priority");
    }

    @ParameterizedTest
    @CsvSource({
        "reports, critical, sheddable",
        "removing, critical, normal",
        "orders, nonsense, normal",
        "orders, sheddable, sheddable"
    })
    void theBackendGetsTheGatewaysOwnClass(String route, String claimed, String sent) {
        assertThat(get("/" + route + "/echo", "x-priority", claimed, "X-Priority", "critical")
                        .body()
                        .lines())
                .filteredOn(line -> line.regionMatches(true, 0, "X-Priority", 0, 10))
                .singleElement()
                .asString()
                .endsWith(": " + sent);
    }

    private static GatewayParamFlowItem byCaller() {
        return new GatewayParamFlowItem().setParseStrategy(2).setFieldName("X-Caller");
    }
}
