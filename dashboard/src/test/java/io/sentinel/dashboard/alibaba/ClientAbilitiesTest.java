package io.sentinel.dashboard.alibaba;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAbilitiesTest {

    private static final ClientAbilities LATEST = ClientAbilities.of("1.8.9");

    private static Rule rule(String type, String fields) {
        return RuleCodec.read(RuleType.of(type), "test", "{resource: r, count: 5, " + fields + "}", RuleFormat.YAML)
                .orThrow()
                .get(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | flow       | limitApp: shop
            false | flow       | intervalSec: 60
            false | flow       | shadow: true
            false | flow       | regex: true, controlBehavior: 2
            false | flow       | clusterMode: true
            true  | flow       | clusterMode: true, clusterConfig: {flowId: 1, thresholdType: 1}
            true  | param-flow | paramIdx: 0
            false | param-flow | paramIdx: 0, paramItem: {parseStrategy: 0}
            false | param-flow | paramIdx: 0, limitApp: shop
            false | param-flow | paramIdx: 0, clusterMode: true
            true  | degrade    | timeWindow: 5
            false | degrade    | timeWindow: 5, limitApp: shop
            false | degrade    | timeWindow: 5, probes: 3
            false | gw-flow    | clusterMode: true
            true  | gw-flow    | clusterMode: true, clusterConfig: {thresholdType: 0}
            false | gw-flow    | paramItem: {parseStrategy: 5, fieldName: id}
            """)
    void onlyWhatTheClientEnforcesAsItIsMeantIsSent(boolean sent, String type, String fields) {
        assertThat(LATEST.translate(rule(type, fields)).isPresent()).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource({"1.7.2, false", "1.8.6, false", "1.8.7, true", "1.8.10, true", "2.0.0-alpha, false", "'', false"})
    void aRegexRuleIsSentFromTheReleaseThatKnowsIt(String version, boolean sent) {
        assertThat(ClientAbilities.of(version)
                        .translate(rule("flow", "regex: true"))
                        .isPresent())
                .isEqualTo(sent);
    }

    @Test
    void aCountForEachInstanceWithoutAFlowIdIsSentAsALocalRule() {
        assertThat(LATEST.translate(rule("flow", "clusterMode: true, clusterConfig: {thresholdType: 0}")))
                .hasValueSatisfying(sent ->
                        assertThat(sent.as(FlowRule.class).isClusterMode()).isFalse());
    }
}
