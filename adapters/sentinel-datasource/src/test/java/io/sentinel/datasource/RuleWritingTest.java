package io.sentinel.datasource;

import static io.sentinel.datasource.Documents.json;
import static io.sentinel.datasource.Documents.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FieldTable;
import io.sentinel.rule.FieldType;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleField;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RuleWritingTest {

    @Test
    void rulesAreWrittenAsAlibabasClientWritesThem() {
        assertThat(RuleCodec.write(List.of(FlowRule.rate("/a", 7))))
                .isEqualTo(
                        "[{'clusterMode':false,'controlBehavior':0,'count':7.0,'grade':1,'limitApp':'default','maxQueueingTimeMs':500,'regex':false,'resource':'/a','strategy':0,'warmUpPeriodSec':10}]"
                                .replace('\'', '"'));
        assertThat(RuleCodec.write(List.of(DegradeRule.errorCount("/a", 4))))
                .isEqualTo(
                        "[{'count':4.0,'grade':2,'limitApp':'default','minRequestAmount':5,'regex':false,'resource':'/a','slowRatioThreshold':1.0,'statIntervalMs':1000,'timeWindow':10}]"
                                .replace('\'', '"'));
    }

    @Test
    void everySetterOfEveryBeanIsAFieldOfItsDocument() {
        RuleType.values().forEach(type -> assertSettersAreFields(type.table()));
    }

    private static void assertSettersAreFields(FieldTable<?> table) {
        assertThat(new Shape(table).keys())
                .as(table.title())
                .isEqualTo(Stream.of(table.create().getClass().getMethods())
                        .map(Method::getName)
                        .filter(name -> name.startsWith("set"))
                        .map(name -> Texts.key(name.substring(3)))
                        .collect(Collectors.toSet()));
        for (RuleField<?> field : table.fields()) {
            FieldType<?> type = field.type();
            type = type.kind() == FieldType.Kind.LIST || type.kind() == FieldType.Kind.SET ? type.item() : type;
            if (type.kind() == FieldType.Kind.OBJECT) {
                assertSettersAreFields(type.table());
            }
        }
    }

    @Property(tries = 100, seed = "1")
    void whatIsWrittenReadsBackEqual(@ForAll String text, @ForAll @IntRange(min = 1, max = 86_400) int n) {
        String name = "<" + text.replace('\u00a0', ' ') + ">";
        ClusterFlowConfig cluster =
                new ClusterFlowConfig().setFlowId((long) n << 40).setThresholdType(n % 2);
        GatewayParamFlowItem part =
                GatewayParamFlowItem.cookie(name).setPattern(text).setMatchStrategy(1);
        for (Rule rule : List.of(
                FlowRule.rate(name, n / 7.0, Duration.ofSeconds(n))
                        .yieldingTo(name)
                        .queueing(Duration.ofMillis(n))
                        .setId((long) n)
                        .setClusterMode(true)
                        .setClusterConfig(cluster),
                DegradeRule.slowCalls(name, Duration.ofMillis(n), 1.0 / n).measuredOver(Duration.ofMillis(n), n),
                ParamFlowRule.rate(name, n, Duration.ofSeconds(n))
                        .per(part)
                        .except(text, n)
                        .except(n, 0)
                        .setClusterConfig(cluster),
                SystemRule.cpu(1.0 / n).setMaxThread(n),
                AuthorityRule.deny(name, "a", "b" + n),
                new GatewayFlowRule(name)
                        .setCount(n)
                        .setIntervalSec(n)
                        .setBurst(n)
                        .setParamItem(part),
                new ApiDefinition(name).setPredicateItems(Set.of(new ApiPathPredicateItem().setPattern(name))))) {
            assertThat(json(rule.type(), RuleCodec.write(List.of(rule))).orThrow())
                    .isEqualTo(List.of(rule));
        }
    }

    @Property(tries = 1000, seed = "1")
    void aDamagedDocumentIsReadOrReportedButNeverThrows(
            @ForAll @IntRange(max = 99) int place, @ForAll @IntRange(max = 19) int damage) {
        String inserted = String.valueOf("{}[]:,'\"&*!<>-#?|\n\t\\".charAt(damage));
        BiFunction<String, Integer, String> damaged =
                (text, at) -> text.substring(0, at % text.length()) + inserted + text.substring(at % text.length());
        assertThat(List.of(
                        json(
                                RuleType.GW_FLOW,
                                damaged.apply("[{resource:'a',count:1,paramItem:{pattern:'x'}}]", place)),
                        yaml(
                                RuleType.GW_FLOW,
                                damaged.apply(
                                        "- &r\n  resource: \"a\"\n  count: 1\n  paramItem: {pattern: x}\n- <<: *r\n",
                                        place)),
                        Documents.xml(
                                RuleType.GW_FLOW,
                                damaged.apply("<l><r count='1'><resource>a</resource></r></l>", place))))
                .allSatisfy(document -> assertThat(document.faults())
                        .allMatch(fault -> fault.startsWith("doc") && !fault.contains("\n")));
    }
}
