package io.sentinel.datasource;

import static io.sentinel.datasource.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThresholdTypeTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {fallbackToLocalWhenFail:false} | 1 | false
            {flowId:7}                      | 0 | false
            {thresholdType:0}               | 0 | true
            {flowId:7, thresholdType:1}     | 1 | true
            """)
    void theCountIsTheTotalUnlessTheRuleSaysOtherwiseOrHasAFlowId(String config, int type, boolean stated) {
        FlowRule read = json(RuleType.FLOW, "[{resource:'r', count:1, clusterMode:true, clusterConfig:" + config + "}]")
                .orThrow()
                .get(0);
        FlowRule copied = RuleType.FLOW.copy(read);
        FlowRule rewritten =
                json(RuleType.FLOW, RuleCodec.write(List.of(copied))).orThrow().get(0);

        assertThat(List.of(read, copied, rewritten)).allSatisfy(rule -> {
            assertThat(rule.getClusterConfig().getThresholdType()).isEqualTo(type);
            assertThat(RuleCodec.write(List.of(rule)).contains("thresholdType")).isEqualTo(stated);
        });
    }
}
