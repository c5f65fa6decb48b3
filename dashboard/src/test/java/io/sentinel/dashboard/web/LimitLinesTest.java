package io.sentinel.dashboard.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LimitLinesTest {

    @Test
    void eachInstanceAddsItsLimitAndTheLowestOfEachKindIsDrawn() {
        List<Rule> rules = List.of(
                FlowRule.rate("a", 50),
                FlowRule.rate("a", 600, Duration.ofMinutes(1)),
                FlowRule.rate("a", 2).setShadow(true),
                FlowRule.rate("a", 1).forOrigin("one-caller"),
                FlowRule.concurrency("a", 4));

        assertThat(LimitLines.lowest(rules, 3))
                .isEqualTo(Map.of("rateLimit", 30.0, "shadowLimit", 6.0, "concurrencyLimit", 12.0));
    }

    @Test
    void aClusterTotalIsTheSameForAnyNumberOfInstances() {
        FlowRule shared = FlowRule.rate("a", 50)
                .setClusterMode(true)
                .setClusterConfig(new ClusterFlowConfig().setThresholdType(1));

        assertThat(LimitLines.lowest(List.of(shared), 3)).isEqualTo(Map.of("rateLimit", 50.0));
    }

    @Test
    void instancesWithTheirOwnLimitsAddUpUnlessOneHasNone() {
        List<Rule> high = List.of(FlowRule.rate("a", 20), FlowRule.concurrency("a", 4));
        List<Rule> low = List.of(FlowRule.rate("a", 5));

        assertThat(LimitLines.sum(Map.of(high, 1L, low, 3L))).isEqualTo(Map.of("rateLimit", 35.0));
    }

    @Test
    void aGatewayRulesTotalIsTheSameForAnyNumber() {
        GatewayFlowRule shared =
                new GatewayFlowRule("a").setCount(50).setClusterMode(true).setClusterConfig(ClusterFlowConfig.total());

        assertThat(LimitLines.lowest(List.of(shared), 3)).isEqualTo(Map.of("rateLimit", 50.0));
        assertThat(LimitLines.lowest(List.of(shared.setClusterMode(false)), 3)).isEqualTo(Map.of("rateLimit", 150.0));
    }

    @Test
    void aSystemThresholdThatIsOffIsNotDrawn() {
        assertThat(LimitLines.lowest(List.of(new SystemRule().setMaxThread(8)), 2))
                .isEqualTo(Map.of("concurrencyLimit", 16.0));
    }
}
