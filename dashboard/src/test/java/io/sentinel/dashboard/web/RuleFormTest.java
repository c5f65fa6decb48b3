package io.sentinel.dashboard.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.CallRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.QuotaRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RuleFormTest {

    static Stream<Rule> rules() {
        return Stream.of(
                FlowRule.rate("GET:/a/{id}", 0.5).setShadow(true).setId(7L),
                FlowRule.rate("a", 1e7, Duration.ofDays(1)).forEachOtherOrigin().enteredThrough("/in"),
                FlowRule.rate("a.*", 5).setRegex(true).forOrigin("app").warmingUp(Duration.ofSeconds(3)),
                FlowRule.rate("a", 5).queueing(Duration.ofMillis(20)).yieldingTo("b"),
                FlowRule.adaptiveConcurrency("a", 64),
                FlowRule.rate("a", 5)
                        .setClusterMode(true)
                        .setClusterConfig(new ClusterFlowConfig()
                                .setFlowId(9L)
                                .setThresholdType(1)
                                .setSampleCount(4)
                                .setFallbackToLocalWhenFail(false)),
                DegradeRule.slowCalls("*", Duration.ofMillis(200), 0.3),
                DegradeRule.errorRatio("a", 0.5).setProbes(4).setLimitApp("other"),
                ParamFlowRule.concurrency("a", 5).perArgument(0).setLimitApp("free"),
                DegradeRule.errorCount("a", 3).measuredOver(Duration.ofSeconds(9), 2),
                ParamFlowRule.rate("a", 5, Duration.ofSeconds(2))
                        .perArgument(-1)
                        .except("x", 1)
                        .except(4L, 2),
                ParamFlowRule.concurrency("a", 5).per(GatewayParamFlowItem.header("X-Key")),
                new SystemRule().setMaxThread(200).setHighestCpuUsage(0.8),
                new CallRule().setResource("a").setMaxAttempts(2),
                new CallRule().setResource("a").setIdempotent(false),
                QuotaRule.of("api", "10/s", "1000/day")
                        .setPaths(List.of("/a/{id:\\d{1,3}}", "/b/**"))
                        .setResources(List.of("Shop:buy(int,int)"))
                        .setPer("principal")
                        .setWhenMissing("refuse")
                        .setHeaders(false)
                        .setPlanFrom("claim:plan")
                        .addPlan("v1.pro", "100/s", "9/min")
                        .addPlan("2", "unlimited"),
                AuthorityRule.deny("a", "x", "y"),
                new GatewayFlowRule("r").setCount(3).setBurst(2).setParamItem(new GatewayParamFlowItem()),
                new GatewayFlowRule("r").setCount(3).setControlBehavior(2).setResourceMode(1),
                RuleCodec.read(
                                RuleType.GW_API_GROUP,
                                "test",
                                "{apiName: g, predicateItems: [{pattern: /a/**, matchStrategy: 1}, {pattern: /b}]}",
                                RuleFormat.YAML)
                        .orThrow()
                        .get(0));
    }

    @ParameterizedTest
    @MethodSource("rules")
    void savingAnUntouchedFormChangesNothing(Rule rule) {
        RuleForm.Reading reading = RuleForm.submitted(rule.type(), asABrowserSends(RuleForm.of(rule)))
                .read(rule);

        assertThat(reading.faults()).isEmpty();
        assertThat(reading.rule()).isEqualTo(rule);
    }

    static Map<String, String> asABrowserSends(RuleForm form) {
        Map<String, String> sent = new HashMap<>(form.values());
        sent.keySet().removeIf(path -> !path.contains("["));
        form.fields()
                .filter(field -> field.appliesTo(form.values()) && field.control() != Field.Control.ROWS)
                .filter(field -> field.control() != Field.Control.FLAG
                        || form.value(field.path()).equals("true"))
                .forEach(field -> sent.put(field.path(), form.value(field.path())));
        return sent;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            flow         | resource=a&count=-5                              | count        | fault.atLeast
            flow         | resource=a&count=ten                             | count        | fault.number
            flow         | resource=a&count=                                | count        | fault.missing
            flow         | resource=&count=1                                | resource     | fault.missing
            flow         | resource=a: b is c; use d&count=1&intervalSec=0  | intervalSec  | fault.between
            flow         | resource=a&count=1&intervalSec=1.5               | intervalSec  | fault.whole
            flow         | resource=(&count=1&regex=true                    | resource     | fault.regex
            flow         | resource=a&count=1&callers=one                   | limitApp     | fault.missing
            flow         | resource=a&count=1&callers=one&limitApp=x,y      | limitApp     | fault.oneCaller
            flow         | resource=a&count=1&grade=0&adaptive=true&clusterMode=true | clusterMode | fault.adaptive
            degrade      | resource=a&count=50                              | count        | fault.between
            param-flow   | resource=a&count=0.5&paramIdx=0                  | count        | fault.wholeCalls
            param-flow   | resource=a&count=1&paramItem.parseStrategy=2     | paramItem.fieldName | fault.missing
            authority    | resource=a                                       | limitApp     | fault.missing
            authority    | resource=a&limitApp=,                            | limitApp     | fault.origins
            call         | resource=a                                       | ''           | fault.nothing
            quota        | name=a&paths=/a&limits=10/x                      | limits[0]    | fault.item
            quota        | name=a&paths=/a&limits=1/s&planFrom=origin&plans[0].key=专业 版&plans[0].value=x | plans.专业 版[0] | fault.item
            quota        | name=a&paths=/a&limits=1/s&planFrom=origin&plans[0].key=p&plans[0].value=1/s&plans[1].key=p&plans[1].value=2/s | plans.p | fault.twice
            system       | qps=                                             | ''           | fault.nothing
            gw-api-group | apiName=g&predicateItems[0].pattern=             | predicateItems | fault.missing
            """)
    void aFaultNamesItsFieldAndHasWordsOfItsOwn(String type, String typed, String path, String message) {
        assertThat(read(RuleType.of(type), typed).faults()).singleElement().satisfies(fault -> {
            assertThat(fault.path()).isEqualTo(path);
            assertThat(fault.message()).isEqualTo(message);
        });
    }

    @Test
    void aFaultFindsItsRowAfterAnEmptiedOne() {
        String typed = "resource=a&count=1&paramIdx=0&paramFlowItemList[0].classType=int"
                + "&paramFlowItemList[1].object=x&paramFlowItemList[1].classType=int&paramFlowItemList[1].count=2";

        assertThat(read(RuleType.PARAM_FLOW, typed).faults())
                .containsExactly(new Fault("paramFlowItemList[0].object", "fault.type", List.of("int")));
    }

    @Test
    void aFormWithNothingInItNamesWhatIsRequired() {
        assertThat(read(RuleType.GW_API_GROUP, "apiName=").faults())
                .containsExactlyInAnyOrder(Fault.missing("apiName"), Fault.missing("predicateItems"));
    }

    @Test
    void fieldsThatDoNotApplyAreIgnored() {
        assertThat(read(RuleType.FLOW, "resource=a&count=4&grade=0&intervalSec=junk&refResource=b")
                        .rule())
                .isEqualTo(FlowRule.concurrency("a", 4));
    }

    private static RuleForm.Reading read(RuleType<?> type, String typed) {
        Map<String, String> fields = new HashMap<>();
        for (String field : typed.split("&", -1)) {
            fields.put(field.substring(0, field.indexOf('=')), field.substring(field.indexOf('=') + 1));
        }
        return RuleForm.submitted(type, fields).read(null);
    }
}
