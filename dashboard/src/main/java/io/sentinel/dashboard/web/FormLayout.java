package io.sentinel.dashboard.web;

import static io.sentinel.dashboard.web.Field.choice;
import static io.sentinel.dashboard.web.Field.flag;
import static io.sentinel.dashboard.web.Field.number;
import static io.sentinel.dashboard.web.Field.resource;
import static io.sentinel.dashboard.web.Field.rows;
import static io.sentinel.dashboard.web.Field.text;

import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import java.util.List;
import java.util.stream.Stream;

/**
 * The fields of one rule type. Its form, and the words for its rules in lists, both come from this.
 *
 * @param blank holds the values that a new form starts with
 * @param headline the paths that the message {@code summary.<type>.<value of the first>} takes as arguments
 */
record FormLayout(Rule blank, List<String> headline, List<Section> sections) {

    /** Not in documents: stands for the codes {@code default} and {@code other} of {@code limitApp}. */
    static final String CALLERS = "callers";

    static final String ONE_CALLER = "one";

    private static final String PART = "paramItem.parseStrategy";
    private static final String RATE = "1";
    private static final String CONCURRENCY = "0";

    private static final Field GRADE = choice("grade", RATE, CONCURRENCY);
    private static final Field RATE_COUNT = number("count").worded("rate").when("grade", RATE);
    private static final Field CONCURRENT_COUNT =
            number("count").worded("concurrency").when("grade", CONCURRENCY);
    private static final Field REJECT_OR_QUEUE =
            choice("controlBehavior", "0", "2").when("grade", RATE);
    private static final Field WHO = choice(CALLERS, "default", ONE_CALLER, "other");
    private static final Field ONE_ORIGIN = text("limitApp").when(CALLERS, ONE_CALLER);

    private static final Section TARGET = section("target", resource("resource"), flag("regex"));
    private static final Section ROLLOUT = section("rollout", flag("shadow"));
    private static final Section CLUSTER = section(
            "cluster",
            flag("clusterMode"),
            choice("clusterConfig.thresholdType", "0", "1").when("clusterMode", "true"),
            number("clusterConfig.flowId").when("clusterMode", "true"),
            flag("clusterConfig.fallbackToLocalWhenFail").when("clusterMode", "true"));

    private static final List<FormLayout> ALL =
            List.of(flow(), degrade(), paramFlow(), system(), authority(), gatewayFlow(), apiGroup());

    /** Fields under the heading {@code section.<words>}. */
    record Section(String words, List<Field> fields) {}

    static FormLayout of(RuleType<?> type) {
        return ALL.stream()
                .filter(layout -> layout.blank.type().equals(type))
                .findFirst()
                .orElseThrow();
    }

    Stream<Field> fields() {
        return sections.stream().flatMap(section -> section.fields().stream());
    }

    boolean has(String path) {
        return fields().anyMatch(field -> field.path().equals(path));
    }

    private static FormLayout flow() {
        return new FormLayout(
                new FlowRule().setClusterConfig(ClusterFlowConfig.total()),
                List.of("grade", "count", "intervalSec"),
                List.of(
                        TARGET,
                        section(
                                "limit",
                                GRADE,
                                RATE_COUNT,
                                CONCURRENT_COUNT,
                                number("intervalSec").when("grade", RATE),
                                flag("adaptive").when("grade", CONCURRENCY),
                                choice("controlBehavior", "0", "1", "2", "3").when("grade", RATE),
                                number("warmUpPeriodSec").when("grade", RATE).when("controlBehavior", "1", "3"),
                                maxWait("maxQueueingTimeMs")),
                        section(
                                "traffic",
                                WHO,
                                ONE_ORIGIN,
                                choice("strategy", "0", "1", "2"),
                                resource("refResource").worded("related").when("strategy", "1"),
                                resource("refResource").worded("entrance").when("strategy", "2")),
                        CLUSTER,
                        ROLLOUT));
    }

    private static FormLayout degrade() {
        return new FormLayout(
                new DegradeRule().setGrade(1).setTimeWindow(10),
                List.of("grade", "count", "timeWindow", "slowRatioThreshold"),
                List.of(
                        section("target", resource("resource").worded("guarded"), flag("regex")),
                        section(
                                "opening",
                                choice("grade", "1", "2", "0").worded("trigger"),
                                number("count").worded("slowCall").when("grade", "0"),
                                number("slowRatioThreshold").when("grade", "0"),
                                number("count").worded("errorRatio").when("grade", "1"),
                                number("count").worded("errorCount").when("grade", "2"),
                                number("minRequestAmount"),
                                number("statIntervalMs"),
                                number("timeWindow"),
                                number("probes")),
                        section("traffic", WHO, ONE_ORIGIN),
                        ROLLOUT));
    }

    private static FormLayout paramFlow() {
        return new FormLayout(
                new ParamFlowRule().setClusterConfig(ClusterFlowConfig.total()),
                List.of("grade", "count", "durationInSec"),
                List.of(
                        TARGET,
                        requestPart("argumentOrPart", number("paramIdx").when(PART, "")),
                        tokenBucket("durationInSec", "burstCount", "maxQueueingTimeMs"),
                        section("traffic", WHO, ONE_ORIGIN),
                        section(
                                "exceptions",
                                rows(
                                        "paramFlowItemList",
                                        text("object"),
                                        choice(
                                                "classType",
                                                "java.lang.String",
                                                "int",
                                                "long",
                                                "double",
                                                "float",
                                                "short",
                                                "byte",
                                                "boolean",
                                                "char"),
                                        number("count").worded("ownCount"))),
                        CLUSTER,
                        ROLLOUT));
    }

    private static FormLayout system() {
        return new FormLayout(
                new SystemRule(),
                List.of(),
                List.of(
                        section(
                                "thresholds",
                                number("qps"),
                                number("maxThread"),
                                number("avgRt"),
                                number("highestCpuUsage"),
                                number("highestSystemLoad")),
                        ROLLOUT));
    }

    private static FormLayout authority() {
        return new FormLayout(
                new AuthorityRule(),
                List.of("strategy", "limitApp"),
                List.of(
                        TARGET,
                        section(
                                "access",
                                choice("strategy", "0", "1").worded("list"),
                                text("limitApp").worded("origins")),
                        ROLLOUT));
    }

    private static FormLayout gatewayFlow() {
        return new FormLayout(
                new GatewayFlowRule(),
                List.of("grade", "count", "intervalSec"),
                List.of(
                        section(
                                "target",
                                choice("resourceMode", "0", "1"),
                                resource("resource").worded("route")),
                        requestPart("wholeOrPart"),
                        tokenBucket("intervalSec", "burst", "maxQueueingTimeoutMs"),
                        ROLLOUT));
    }

    private static FormLayout apiGroup() {
        return new FormLayout(
                new ApiDefinition(),
                List.of(),
                List.of(
                        section("group", text("apiName")),
                        section(
                                "paths",
                                rows("predicateItems", text("pattern"), choice("matchStrategy", "0", "1", "2")))));
    }

    private static Section tokenBucket(String interval, String burst, String maxWait) {
        return section(
                "limit",
                GRADE,
                RATE_COUNT,
                CONCURRENT_COUNT,
                number(interval).worded("intervalSec").when("grade", RATE),
                REJECT_OR_QUEUE,
                number(burst).worded("burst").when("grade", RATE).when("controlBehavior", "0", "1", "3"),
                maxWait(maxWait));
    }

    private static Field maxWait(String path) {
        return number(path).worded("maxWait").when("grade", RATE).when("controlBehavior", "2", "3");
    }

    private static Section requestPart(String words, Field... withoutPart) {
        String[] parts = {"0", "1", "2", "3", "4", "5"};
        Stream<Field> choice =
                Stream.of(choice(PART, "", "0", "1", "2", "3", "4", "5").worded(words));
        Stream<Field> details = Stream.of(
                text("paramItem.fieldName").when(PART, "2", "3", "4", "5"),
                text("paramItem.pattern").when(PART, parts),
                choice("paramItem.matchStrategy", "0", "1", "2", "3")
                        .worded("matchStrategy")
                        .when(PART, parts));
        return new Section(
                "key",
                Stream.concat(choice, Stream.concat(Stream.of(withoutPart), details))
                        .toList());
    }

    private static Section section(String words, Field... fields) {
        return new Section(words, List.of(fields));
    }
}
