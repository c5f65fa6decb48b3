package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.SystemBlockException;
import io.sentinel.manager.SystemRuleManager;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TierTest extends EngineTest {

    private static final RuleOwner DASHBOARD = new RuleOwner("dashboard", RuleOwner.Tier.DASHBOARD);
    private static final Duration SECOND = Duration.ofSeconds(1);

    private void layer(Rule lower, Rule higher) {
        load(lower);
        engine.rules().load(DASHBOARD, List.of(higher));
    }

    private static ParamFlowRule perHeader(int count, String header) {
        return ParamFlowRule.rate("r", count, SECOND).per(GatewayParamFlowItem.header(header));
    }

    @Test
    void aDenyListAboveLeavesAnAllowListInForce() {
        layer(AuthorityRule.allow("r", "ops"), AuthorityRule.deny("r", "bot"));

        assertThat(Stream.of("ops", "bot", "stranger").map(origin -> passed(1, from(origin, "r"))))
                .containsExactly(1, 0, 0);
    }

    @Test
    void aLimitForOneCallerLeavesTheLimitForAll() {
        layer(FlowRule.rate("r", 20), FlowRule.rate("r", 2).forOrigin("bot"));

        assertThat(List.of(passed(50, from("bot", "r")), passed(50, "r"))).containsExactly(2, 18);
    }

    @Test
    void aLimitForASecondLeavesTheLimitForADay() {
        layer(FlowRule.rate("r", 100, Duration.ofDays(1)), FlowRule.rate("r", 50));

        assertThat(IntStream.range(0, 3).map(second -> {
                    advance(1000);
                    return passed(99, "r");
                }))
                .containsExactly(50, 50, 0);
    }

    @Test
    void aCpuRuleLeavesTheSystemRate() {
        layer(SystemRule.rate(3), SystemRule.cpu(1));

        assertThat(passed(9, inbound("r"))).isEqualTo(3);
    }

    @Test
    void eachThresholdOfASystemRuleIsReplacedByItself() {
        layer(SystemRule.rate(3).setMaxThread(1), SystemRule.rate(6));

        assertThat(passed(4, inbound("r"))).isEqualTo(4);
        engine.asyncEntry(inbound("r"));
        assertThat(((SystemBlockException) refusal(inbound("r"))).getLimitType())
                .isEqualTo("thread");
        assertThat(engine.rules().inForce(RuleType.SYSTEM))
                .containsExactly(SystemRule.concurrency(1), SystemRule.rate(6));
        assertThat(engine.rules().replaced(RuleType.SYSTEM))
                .containsExactly(SystemRule.rate(3))
                .allSatisfy(rule -> assertThat(rule.source()).contains(RuleOwner.CODE));
    }

    @Test
    void readingAndLoadingBackLosesNoThresholdThatIsReplacedForNow() {
        engine.register();
        layer(SystemRule.rate(3).setMaxThread(1), SystemRule.rate(6));
        SystemRuleManager.loadRules(SystemRuleManager.getRules());
        engine.rules().load(DASHBOARD, List.of());

        assertThat(SystemRuleManager.getRules())
                .containsExactlyInAnyOrder(SystemRule.rate(3), SystemRule.concurrency(1));
    }

    static Stream<Arguments> pairs() {
        return Stream.of(
                Arguments.of(FlowRule.rate("r", 20), FlowRule.rate("r", 50), true),
                Arguments.of(FlowRule.rate("r", 20), FlowRule.rate("r", 20).queueing(SECOND), true),
                Arguments.of(
                        FlowRule.rate("r", 20),
                        FlowRule.rate("r", 9).setClusterMode(true).setId(1L),
                        true),
                Arguments.of(
                        FlowRule.concurrency("r", 2),
                        FlowRule.concurrency("r", 9).setIntervalSec(5),
                        true),
                Arguments.of(FlowRule.rate("r", 20), FlowRule.concurrency("r", 20), false),
                Arguments.of(FlowRule.rate("r", 20), FlowRule.rate("r", 9).setRegex(true), false),
                Arguments.of(FlowRule.rate("r", 20), FlowRule.rate("r", 9).setShadow(true), false),
                Arguments.of(FlowRule.rate("r", 20), FlowRule.rate("r", 9).yieldingTo("s"), false),
                Arguments.of(
                        FlowRule.rate("r", 2).enteredThrough("a"),
                        FlowRule.rate("r", 9).enteredThrough("b"),
                        false),
                Arguments.of(
                        DegradeRule.errorRatio("r", 0.5),
                        DegradeRule.errorRatio("r", 0.9).setProbes(3),
                        true),
                Arguments.of(DegradeRule.errorRatio("r", 0.5), DegradeRule.slowCalls("r", SECOND, 0.5), false),
                Arguments.of(perHeader(5, "X-Key"), perHeader(9, "x-key").except("vip", 99), true),
                Arguments.of(perHeader(5, "X-Key"), perHeader(9, "X-User"), false),
                Arguments.of(perHeader(5, "X-Key"), perHeader(9, "X-Key").setDurationInSec(60), false),
                Arguments.of(new GatewayFlowRule("r").setCount(1), new GatewayFlowRule("r").setCount(2), true),
                Arguments.of(
                        new GatewayFlowRule("r"),
                        new GatewayFlowRule("r").setParamItem(GatewayParamFlowItem.clientAddress()),
                        false),
                Arguments.of(AuthorityRule.allow("r", "ops"), AuthorityRule.allow("r", "admin"), true));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void aHigherTierReplacesOnlyWhatItRestates(Rule lower, Rule higher, boolean replaced) {
        layer(lower, higher);

        assertThat(higher.restates(lower)).isEqualTo(replaced);
        assertThat(List.<Rule>copyOf(engine.rules().inForce(lower.type())))
                .isEqualTo(replaced ? List.of(higher) : List.of(lower, higher));
    }
}
