package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.AuthorityException;
import io.sentinel.block.DegradeException;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A rule whose regex cannot decide a resource's name applies to it, but loosens no other rule. */
class UndecidedRegexTest extends EngineTest {

    /** Backtracks for too long on {@link #NAME}, which it does not match. */
    private static final String REGEX = ".*a.*a.*a.*/public";

    private static final String NAME = "a".repeat(500);

    @Test
    void itAddsNobodyToAnAllowList() {
        load(
                AuthorityRule.allow(".*", "admin").setRegex(true),
                AuthorityRule.allow(REGEX, "guest").setRegex(true));

        assertThat(refusal(from("guest", NAME))).isInstanceOf(AuthorityException.class);
        assertThat(refusal(from("admin", NAME))).isNull();
        assertThat(refusal(from("guest", "aaa/public"))).isNull();
    }

    @Test
    void itStillRefuses() {
        load(AuthorityRule.allow(REGEX, "guest").setRegex(true));
        assertThat(refusal(from("stranger", NAME))).isInstanceOf(AuthorityException.class);

        load(AuthorityRule.deny(REGEX, "bot").setRegex(true));
        assertThat(refusal(from("bot", NAME))).isInstanceOf(AuthorityException.class);
    }

    @Test
    void itLeavesTheDefaultBreakerOn() {
        load(
                DegradeRule.errorRatio("*", 0.5),
                DegradeRule.errorCount(REGEX, 100).setRegex(true));
        fail(5, NAME);

        assertThat(refusal(NAME)).isInstanceOf(DegradeException.class);
    }

    @Test
    void itTakesNoOriginOutOfAFlowRuleForOther() {
        load(
                FlowRule.rate(NAME, 2).forEachOtherOrigin(),
                FlowRule.rate(REGEX, 100).forOrigin("a").setRegex(true));

        assertThat(passed(5, from("a", NAME))).isEqualTo(2);
    }

    @Test
    void itTakesNoOriginOutOfAHotParameterRuleForOther() {
        Duration second = Duration.ofSeconds(1);
        load(
                ParamFlowRule.rate(NAME, 2, second).perArgument(0).setLimitApp("other"),
                ParamFlowRule.rate(REGEX, 100, second)
                        .perArgument(0)
                        .setLimitApp("a")
                        .setRegex(true));

        assertThat(passed(5, from("a", NAME).args("key"))).isEqualTo(2);
    }

    @Test
    void itTakesNoOriginOutOfABreakerForOther() {
        load(
                DegradeRule.errorCount(NAME, 0).setMinRequestAmount(1).setLimitApp("other"),
                DegradeRule.errorCount(REGEX, 100).setLimitApp("a").setRegex(true));
        engine.asyncEntry(from("a", NAME)).end(Outcome.FAILURE);

        assertThat(refusal(from("a", NAME))).isInstanceOf(DegradeException.class);
    }
}
