package io.sentinel.datasource;

import static io.sentinel.datasource.Documents.json;
import static io.sentinel.datasource.Documents.xml;
import static io.sentinel.datasource.Documents.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentFormsTest {

    private static final FlowRule DAILY = FlowRule.rate("orders", 1000, Duration.ofDays(1));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"resource\":\"orders\",\"count\":1000,\"intervalSec\":86400}]",
                "\ufeff[\r\n{\"resource\":\"orders\",\r\n\"count\":1000.0,\"intervalSec\":86400.0}\r\n]\r\n",
                "// daily\n[{resource:'orders', /* 阈值 */ count:1e3, # a day\n intervalSec:86400,},]",
                "{resource:' orders\u00a0', count:'1000', interval_sec:' 86400 ', 'limit-app':'Default'}",
                "{Resource:'orders', COUNT:'１０００', INTERVAL_SEC:86400, grade:'qps', clusterMode:'FALSE'}",
                "[null, {resource:'orders', count:1000, intervalSec:86400, grade:null, clusterConfig:null, id:''}]",
                "[\n\u00a0\u00a0{\"resource\":\u00a0\"orders\",\n\u00a0\u00a0\"count\":1000,intervalSec:86400}]",
                "{rules:[{resource:'orders', count:1000, count:1000.0, intervalSec:86400}]}",
                "{resource:'orders', count:1000, intervalSec:86400, comment:'x', country:'x', owner:{team:['a']}}",
                "{resource:'orders', count:1000, intervalSec:86400, app:'shop', ip:'10.0.0.1', port:8719, gmtCreate:1}"
            })
    void jsonAsPeopleWriteItReadsAsTheCleanForm(String text) {
        assertThat(json(RuleType.FLOW, text).orThrow()).containsExactly(DAILY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "- resource: orders\n  count: 1000\n  interval-sec: 86400\n",
                "\ufeff---\r\nresource: 'orders' # daily\r\ncount: 1_000\r\nintervalSec: \"86400\"\r\ngrade:\r\n",
                "- {resource: orders, count: 01000, intervalSec: 86400, regex: no, refResource: ~}",
                "- resource:\u00a0orders\n\u00a0\u00a0count: 1000\n\u00a0\u00a0intervalSec: 86400",
                "```yaml\r\nresource: orders\r\ncount: 1000\r\nintervalSec: 86400\r\nlimitApp: ｄｅｆａｕｌｔ\r\n```\r\n",
                "flow:\n  - resource: orders\n    count: 1000\n    intervalSec: 86400",
                "- !!com.example.FlowRule\n  resource: orders\n  count: !!int 1000\n  intervalSec: 86400"
            })
    void yamlAsPeopleWriteItReadsAsTheCleanForm(String text) {
        assertThat(yaml(RuleType.FLOW, text).orThrow()).containsExactly(DAILY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<rules><rule><resource>orders</resource><count>1000</count><intervalSec>86400</intervalSec></rule></rules>",
                "\n<?xml version='1.0'?>\n<list>\n<FlowRule resource='orders' count='1000' intervalSec='86400'/>\n</list>",
                "<FlowRule><resource>orders</resource><count>1000</count><intervalSec>86400</intervalSec><id/></FlowRule>"
            })
    void xmlReadsAsTheCleanForm(String text) {
        assertThat(xml(RuleType.FLOW, text).orThrow()).containsExactly(DAILY);
    }

    @Test
    void theReplyOfAlibabasDashboardIsReadOnlyIfItSucceeded() {
        String reply = "{\"success\": %s, \"code\": 0, \"data\": [{\"resource\": \"a\", \"count\": 5}]}";

        assertThat(json(RuleType.FLOW, reply.formatted(true)).orThrow()).containsExactly(FlowRule.rate("a", 5));
        assertThat(json(RuleType.FLOW, reply.formatted(false)).faults()).isNotEmpty();
    }

    @Test
    void aNoBreakSpaceInANameIsASpace() {
        assertThat(yaml(RuleType.FLOW, "resource: user\u00a0search\ncount: 1").orThrow())
                .containsExactly(FlowRule.rate("user search", 1));
    }

    @Test
    void xmlListsMayBeWrappedOrRepeated() {
        String text = """
                <groups>
                  <group><apiName>g</apiName>
                    <predicateItems><item pattern="/a"/><item pattern="/b"/></predicateItems></group>
                  <group><apiName>g</apiName>
                    <predicateItems pattern="/a"/><predicateItems pattern="/b"/></group>
                </groups>""";
        assertThat(xml(RuleType.GW_API_GROUP, text).orThrow()).containsExactly(group("/a", "/b"), group("/a", "/b"));
    }

    @Test
    void aDocumentWithNothingInItHasNoRules() {
        assertThat(List.of(
                        json(RuleType.FLOW, ""),
                        json(RuleType.FLOW, "[]"),
                        json(RuleType.FLOW, "// none"),
                        yaml(RuleType.FLOW, "# none\n"),
                        yaml(RuleType.FLOW, "---\n"),
                        xml(RuleType.FLOW, "<rules/>"),
                        xml(RuleType.FLOW, "<rules>\n</rules>"),
                        RuleCodec.fromTree(RuleType.FLOW, "doc", Map.of())))
                .allSatisfy(document -> assertThat(document.orThrow()).isEmpty());
    }

    @Test
    void yamlAnchorsMergesAndSeveralDocumentsWork() {
        String text = """
                - &daily {resource: orders, count: &n 1000, intervalSec: 86400}
                - <<: *daily
                  resource: no
                  interval-sec: 60
                ---
                - {resource: 010, count: *n}
                """;
        assertThat(yaml(RuleType.FLOW, text).orThrow())
                .containsExactly(DAILY, FlowRule.rate("no", 1000, Duration.ofMinutes(1)), FlowRule.rate("010", 1000));
    }

    @ParameterizedTest
    @CsvSource({
        "flow, grade, THREAD, 0",
        "flow, grade, FLOW_GRADE_THREAD, 0",
        "flow, grade, Concurrency, 0",
        "flow, controlBehavior, RATE_LIMITER, 2",
        "flow, controlBehavior, warm up, 1",
        "flow, controlBehavior, CONTROL_BEHAVIOR_WARM_UP_RATE_LIMITER, 3",
        "flow, controlBehavior, DEFAULT, 0",
        "degrade, grade, RT, 0",
        "degrade, grade, EXCEPTION_RATIO, 1",
        "degrade, grade, DEGRADE_GRADE_EXCEPTION_COUNT, 2",
        "authority, strategy, WHITE, 0",
        "authority, strategy, AUTHORITY_BLACK, 1",
        "authority, strategy, blacklist, 1",
        "gw-flow, resourceMode, RESOURCE_MODE_CUSTOM_API_NAME, 1"
    })
    void aConstantMayBeGivenByItsFamiliarName(String type, String field, String name, int code) {
        String rest =
                type.equals("authority") ? "limitApp:'a'" : type.equals("degrade") ? "count:1,timeWindow:5" : "count:1";
        String text = "{resource:'r'," + rest + "," + field + ":'" + name + "'}";
        assertThat(RuleCodec.write(json(RuleType.of(type), text).orThrow())).contains('"' + field + "\":" + code);
    }

    @Test
    void everyEnumOfTheRulesNamesItsCode() {
        assertNames(RuleType.FLOW, "{resource:'r',count:1,grade:'?'}", FlowRule.Grade.values(), FlowRule::grade);
        assertNames(
                RuleType.FLOW,
                "{resource:'r',count:1,refResource:'x',strategy:'?'}",
                FlowRule.Strategy.values(),
                FlowRule::strategy);
        assertNames(
                RuleType.FLOW,
                "{resource:'r',count:1,controlBehavior:'?'}",
                FlowRule.Behavior.values(),
                FlowRule::behavior);
        assertNames(
                RuleType.DEGRADE,
                "{resource:'r',count:1,timeWindow:1,grade:'?'}",
                DegradeRule.Grade.values(),
                DegradeRule::grade);
        assertNames(
                RuleType.AUTHORITY,
                "{resource:'r',limitApp:'a',strategy:'?'}",
                AuthorityRule.Strategy.values(),
                AuthorityRule::strategy);
        assertNames(
                RuleType.GW_FLOW,
                "{resource:'r',count:1,paramItem:{fieldName:'f',parseStrategy:'?'}}",
                GatewayParamFlowItem.Part.values(),
                rule -> rule.getParamItem().part());
        assertNames(
                RuleType.GW_FLOW,
                "{resource:'r',count:1,paramItem:{pattern:'p',matchStrategy:'?'}}",
                GatewayParamFlowItem.Match.values(),
                rule -> rule.getParamItem().match());
        assertNames(
                RuleType.GW_API_GROUP,
                "{apiName:'g',predicateItems:{pattern:'/',matchStrategy:'?'}}",
                ApiPathPredicateItem.Match.values(),
                rule -> rule.getPredicateItems().iterator().next().match());
    }

    private static <R extends Rule, E extends Enum<E>> void assertNames(
            RuleType<R> type, String text, E[] constants, Function<R, E> field) {
        for (E constant : constants) {
            assertThat(field.apply(json(type, text.replace("?", constant.name()))
                            .orThrow()
                            .get(0)))
                    .isEqualTo(constant);
        }
    }

    @Test
    void dashboardExportsWithANestedRuleLoad() {
        String authority = "[{id:7, app:'shop', ip:'10.0.0.1', port:8719, resource:'r', limitApp:null, gmtCreate:1,"
                + " rule:{resource:'r', limitApp:'a,b', strategy:1}}]";
        assertThat(json(RuleType.AUTHORITY, authority).orThrow())
                .containsExactly(AuthorityRule.deny("r", "a", "b").setId(7L));

        String param =
                "[{id:7, rule:{id:8, resource:'r', paramIdx:0, count:5, durationInSec:60, paramFlowItemList:[]}}]";
        assertThat(json(RuleType.PARAM_FLOW, param).orThrow())
                .containsExactly(ParamFlowRule.rate("r", 5, Duration.ofMinutes(1))
                        .perArgument(0)
                        .setId(8L));
    }

    @ParameterizedTest
    @CsvSource({"0, 2", "1, 120", "2, 7200", "3, 172800", "days, 172800", "'', 2"})
    void aGatewayExportsIntervalCountsInItsUnit(String unit, long seconds) {
        String text = "{id:1, resource:'r', count:5, interval:2, intervalUnit:'" + unit + "', burst:null}";
        assertThat(json(RuleType.GW_FLOW, text).orThrow())
                .containsExactly(new GatewayFlowRule("r").setCount(5).setIntervalSec(seconds));
    }

    @Test
    void fieldsOfOtherTypesAreIgnoredWhileTheyAskForNothing() {
        String text = "{resource:'r', count:5, limitApp:'default', strategy:0, clusterMode:false, warmUpPeriodSec:10,"
                + " refResource:null, paramItem:{parseStrategy:0, index:3}}";
        assertThat(json(RuleType.GW_FLOW, text).orThrow())
                .containsExactly(
                        new GatewayFlowRule("r").setCount(5).setParamItem(GatewayParamFlowItem.clientAddress()));
        assertThat(json(RuleType.DEGRADE, "{resource:'r', count:20.0, passCount:0, timeWindow:10}")
                        .orThrow())
                .containsExactly(DegradeRule.slowCalls("r", Duration.ofMillis(20), 1));
    }

    @Test
    void nestedItemsJoinTheirApiGroup() {
        String text =
                "{apiName:'g', predicateItems:[{pattern:'/a'}, {items:[{pattern:'/b'}, {items:[{pattern:'/c'}]}]}]}";
        assertThat(json(RuleType.GW_API_GROUP, text).orThrow()).containsExactly(group("/a", "/b", "/c"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"'a, b'", "['a','b']", "'a，b'"})
    void originsAreATextOrAList(String origins) {
        assertThat(json(RuleType.AUTHORITY, "{resource:'r', limitApp:" + origins + "}")
                        .orThrow()
                        .get(0)
                        .origins())
                .containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aSpecialValueKeepsItsTextAndMayNameItsTypeLoosely() {
        String text = "{resource:'r', paramIdx:0, count:1, paramFlowItemList:[{object:42, classType:'Long', count:9},"
                + " {object:1.10, count:9}, {object:' ', classType:'char', count:9}]}";
        assertThat(json(RuleType.PARAM_FLOW, text).orThrow().get(0).getParamFlowItemList())
                .extracting(ParamFlowItem::value)
                .containsExactly(42L, "1.10", ' ');
    }

    @Test
    void fallingBackIsTheDefaultForEveryType() {
        String cluster = "resource:'r', count:1, clusterMode:true, clusterConfig:{flowId:1}}";
        assertThat(json(RuleType.FLOW, "{" + cluster)
                        .orThrow()
                        .get(0)
                        .getClusterConfig()
                        .isFallbackToLocalWhenFail())
                .isTrue();
        assertThat(json(RuleType.PARAM_FLOW, "{paramIdx:0," + cluster)
                        .orThrow()
                        .get(0)
                        .getClusterConfig()
                        .isFallbackToLocalWhenFail())
                .isTrue();
    }

    @Test
    void aTreeMayHoldItsListsAsNumberedMaps() {
        Map<String, Object> items =
                Map.of("10", Map.of("object", "b", "count", "3"), "2", Map.of("object", "a", "count", 2));
        Object tree =
                Map.of("0", Map.of("resource", "r", "param-idx", "0", "count", "1", "param-flow-item-list", items));
        ParamFlowRule rule = RuleCodec.fromTree(RuleType.PARAM_FLOW, "properties", tree)
                .orThrow()
                .get(0);
        assertThat(rule.getParamFlowItemList())
                .extracting(ParamFlowItem::getObject, ParamFlowItem::getCount)
                .containsExactly(tuple("a", 2), tuple("b", 3));

        assertThat(RuleCodec.fromTree(RuleType.FLOW, "properties", List.of(Map.of("resource", "r", "count", "")))
                        .faults())
                .containsExactly("properties, rule 1 (r): count is missing; use 0 or more");
    }

    @ParameterizedTest
    @CsvSource({"a.yml, YAML", "classpath: A.YAML, YAML", "a.xml, XML", "a.json, JSON", "yaml, JSON"})
    void theFormatFollowsTheExtension(String name, RuleFormat format) {
        assertThat(RuleFormat.ofFileName(name)).isEqualTo(format);
    }

    private static ApiDefinition group(String... paths) {
        return new ApiDefinition("g")
                .setPredicateItems(Stream.of(paths)
                        .map(path -> new ApiPathPredicateItem().setPattern(path))
                        .collect(Collectors.toSet()));
    }
}
