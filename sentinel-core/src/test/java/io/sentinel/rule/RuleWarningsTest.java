package io.sentinel.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.EngineTest;
import io.sentinel.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RuleWarningsTest extends EngineTest {

    private static final Duration SECOND = Duration.ofSeconds(1);

    private static final RuleWarning.Application SHOP = new RuleWarning.Application() {
        @Override
        public boolean isGateway() {
            return false;
        }

        @Override
        public boolean isWebRoute(String resource) {
            return resource.equals("/orders");
        }

        @Override
        public boolean isMethod(String resource) {
            return resource.equals("price");
        }
    };

    private static ParamFlowRule perArgument(String resource) {
        return ParamFlowRule.rate(resource, 1, SECOND).perArgument(0);
    }

    private static ParamFlowRule perHeader(String resource) {
        return ParamFlowRule.rate(resource, 1, SECOND).per(GatewayParamFlowItem.header("Key"));
    }

    static Stream<Arguments> misleadingRules() {
        ApiDefinition group =
                new ApiDefinition("api").setPredicateItems(Set.of(new ApiPathPredicateItem().setPattern("/api/**")));
        return Stream.of(
                Arguments.of(FlowRule.rate("r", 1).forOrigin("free:*"), "limitApp NO_WILDCARD"),
                Arguments.of(FlowRule.rate("*", 1), "resource NO_WILDCARD"),
                Arguments.of(AuthorityRule.allow("/admin/.*", "ops"), "resource NO_WILDCARD"),
                Arguments.of(DegradeRule.errorRatio("pay*", 1), "resource NO_WILDCARD"),
                Arguments.of(FlowRule.rate("search ", 1), "resource STRAY_SPACE"),
                Arguments.of(AuthorityRule.deny("r", "bot*"), "limitApp NO_WILDCARD"),
                Arguments.of(AuthorityRule.allow("r", "ops", "default"), "limitApp ORDINARY_ORIGIN"),
                Arguments.of(FlowRule.concurrency("r", 1).setControlBehavior(2), "controlBehavior NO_EFFECT"),
                Arguments.of(FlowRule.concurrency("r", 1).setIntervalSec(60), "intervalSec NO_EFFECT"),
                Arguments.of(FlowRule.rate("r", 1).setRefResource("s"), "refResource NO_EFFECT"),
                Arguments.of(FlowRule.rate("r", 1).setMaxQueueingTimeMs(2000), "maxQueueingTimeMs NO_EFFECT"),
                Arguments.of(FlowRule.rate("r", 1).setWarmUpPeriodSec(60), "warmUpPeriodSec NO_EFFECT"),
                Arguments.of(DegradeRule.errorRatio("r", 1).setSlowRatioThreshold(0.5), "slowRatioThreshold NO_EFFECT"),
                Arguments.of(perArgument("r").setCount(0.5), "count FRACTION_DROPPED"),
                Arguments.of(perArgument("r").setControlBehavior(1), "controlBehavior NO_WARM_UP"),
                Arguments.of(perArgument("r").queueing(SECOND).setBurstCount(5), "burstCount NO_EFFECT"),
                Arguments.of(perArgument("r").setMaxQueueingTimeMs(50), "maxQueueingTimeMs NO_EFFECT"),
                Arguments.of(perHeader("r").perArgument(0), "paramIdx NO_EFFECT"),
                Arguments.of(
                        perHeader("r").per(GatewayParamFlowItem.header("Key").setPattern("free-*")),
                        "paramItem.pattern NO_WILDCARD"),
                Arguments.of(SystemRule.rate(1).setResource("r"), "resource NO_EFFECT"),
                Arguments.of(perArgument("/orders"), "paramIdx NO_ARGUMENTS"),
                Arguments.of(perHeader("price"), "paramItem.parseStrategy NO_REQUEST"),
                Arguments.of(new GatewayFlowRule("route").setCount(1), "resource NO_GATEWAY"),
                Arguments.of(group, "predicateItems[0].pattern NO_WILDCARD, apiName NO_GATEWAY"));
    }

    private static String warningsOf(Rule rule) {
        return Stream.concat(rule.warnings().stream(), rule.warningsIn(SHOP).stream())
                .map(warning -> warning.field() + " " + warning.kind())
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @MethodSource("misleadingRules")
    void aFieldThatMisleadsIsNamed(Rule rule, String expected) {
        assertThat(rule.faults()).isEmpty();
        assertThat(warningsOf(rule)).isEqualTo(expected);
    }

    @Test
    void aFieldWithNoEffectSaysWhenItWouldHaveOne() {
        assertThat(FlowRule.rate("r", 1)
                        .setRefResource("s")
                        .setWarmUpPeriodSec(60)
                        .warnings())
                .extracting(RuleWarning::toString)
                .containsExactly(
                        "warmUpPeriodSec has no effect unless controlBehavior is 1 (warm-up) or 3 (warm-up-queue)",
                        "refResource has no effect unless strategy is 1 (relate) or strategy is 2 (chain)");
    }

    @Test
    void rulesThatMeanWhatTheySayHaveNone() {
        assertThat(List.of(
                        FlowRule.rate("r", 0.5)
                                .warmingUp(SECOND)
                                .queueing(SECOND)
                                .yieldingTo("s"),
                        FlowRule.concurrency("r", 1).setMaxQueueingTimeMs(0).forEachOtherOrigin(),
                        DegradeRule.slowCalls("*", SECOND, 0.5),
                        FlowRule.rate("/files/**", 1),
                        FlowRule.rate("/files/*.*", 1),
                        FlowRule.rate("pay.*", 1).setRegex(true),
                        FlowRule.rate("monthly report", 1),
                        perArgument("price").setBurstCount(3),
                        perHeader("/orders").queueing(SECOND),
                        new GatewayFlowRule("/orders").setCount(1),
                        AuthorityRule.allow("r", "ops"),
                        SystemRule.cpu(0.8)))
                .extracting(RuleWarningsTest::warningsOf)
                .containsOnly("");
    }

    @Test
    void theLoadThatBringsOneLogsIt() {
        FlowRule misleading = FlowRule.rate("r\ns", 1).forOrigin("free:*");
        try (LogCapture log = new LogCapture()) {
            load(misleading);
            load(misleading, FlowRule.rate("s", 1));

            assertThat(log.messages())
                    .containsExactly(
                            "Rules from code do not do what they seem to say: flow rule (r s): limitApp is compared as it is written, so * is no wildcard");
        }
    }
}
