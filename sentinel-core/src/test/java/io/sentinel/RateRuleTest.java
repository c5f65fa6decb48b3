package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.FlowException;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateRuleTest extends EngineTest {

    @Test
    void permitsComeBackOneIntervalAfterTheyWereTaken() {
        load(FlowRule.rate("r", 2));
        assertThat(passed(1, "r")).isOne();
        advance(300);
        assertThat(passed(5, "r")).isOne();
        advance(600);
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofMillis(90));
        advance(95);
        assertThat(passed(5, "r")).isOne();
        advance(294);
        assertThat(passed(5, "r")).isZero();
        advance(1);
        assertThat(passed(5, "r")).isOne();
    }

    @Test
    void aRefusalNamesItsResourceAndCarriesACopyOfItsRule() {
        FlowRule rule = FlowRule.rate("r", 0).setId(7L);
        load(rule);

        FlowException refused = (FlowException) refusal("r");
        refused.getRule().setCount(100);

        assertThat(refused.getResourceName()).isEqualTo("r");
        assertThat(refused.getRule()).isEqualTo(rule);
        assertThat(refused.getRule().source()).contains(RuleOwner.CODE);
        assertThat(refused.getRuleLimitApp()).isEqualTo("default");
        assertThat(refused.getRetryAfter()).isEmpty();
        assertThat(refused.getStackTrace()).isEmpty();
        assertThat(passed(1, "r")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0.5, 10", "1.5, 30", "0.1, 2", "20, 400", "1000, 20000"})
    void overloadGetsTheRateAndNoMore(double count, int inTwentySeconds) {
        load(FlowRule.rate("r", count));
        int passed = 0;
        for (int millis = 0; millis < 19_990; millis++) {
            passed += passed(3, "r");
            advance(1);
        }
        assertThat(passed).isBetween((int) Math.ceil(inTwentySeconds * 0.99), inTwentySeconds);
    }

    @Test
    void tenAMinuteRefusesTheEleventh() {
        load(FlowRule.rate("r", 10, Duration.ofMinutes(1)));
        for (int i = 0; i < 10; i++) {
            assertThat(passed(1, "r")).isOne();
            advance(5000);
        }
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofMillis(9990));
        advance(10_000);
        assertThat(passed(3, "r")).isOne();
    }

    @Test
    void aHundredADayForEachTenant() {
        load(FlowRule.rate("r", 100, Duration.ofDays(1)).forEachOtherOrigin());
        assertThat(passed(150, from("a", "r"))).isEqualTo(100);
        time.advance(Duration.ofHours(23));
        assertThat(passed(150, from("b", "r"))).isEqualTo(100);
        assertThat(passed(1, from("a", "r"))).isZero();
        time.advance(Duration.ofHours(1));
        assertThat(passed(150, from("a", "r"))).isEqualTo(100);
    }

    @Test
    void otherMeansAnOriginThatNoRuleOfTheResourceNames() {
        load(
                FlowRule.rate("r.*", 1).forEachOtherOrigin().setRegex(true),
                FlowRule.rate("r1", 5).forOrigin("vip"));

        assertThat(passed(9, from("vip", "r1"))).isEqualTo(5);
        assertThat(passed(9, from("vip", "r2"))).isOne();
        assertThat(passed(9, from("", "r1"))).isEqualTo(1);
        assertThat(passed(9, from("other", "r1"))).isOne();
        assertThat(passed(9, from("default", "r1"))).isOne();
    }

    @Test
    void aCallThatOneRuleRefusesSpendsNothingOfAnother() {
        load(FlowRule.rate("r", 3, Duration.ofMinutes(1)).forOrigin("a"), FlowRule.rate("r", 1));
        for (int second = 0; second < 3; second++) {
            assertThat(passed(50, from("a", "r"))).isOne();
            advance(1000);
        }
        assertThat(refusal(from("a", "r")).getRuleLimitApp()).isEqualTo("a");
    }

    @Test
    void anEntryKnowsWhatIsLeftOfItsTightestRule() {
        load(FlowRule.rate("r", 50), FlowRule.rate("r", 5, Duration.ofMinutes(1)), FlowRule.concurrency("r", 9));
        hold("r");
        advance(20_000);
        assertThat(hold("r").allowance()).contains(new Allowance(3, Duration.ofSeconds(40)));
        assertThat(hold("unlimited").allowance()).isEmpty();
    }

    @Test
    void weightsTakeSeveralPermitsOrNone() {
        load(FlowRule.rate("r", 10));
        assertThat(passed(5, EntryRequest.of("r").count(4))).isEqualTo(2);
        assertThat(passed(5, EntryRequest.of("r").count(-3))).isEqualTo(5);
        assertThat(passed(5, "r")).isEqualTo(2);
        advance(5000);
        assertThat(refusal(EntryRequest.of("r").count(11)).getRetryAfter()).isEmpty();
    }

    @Test
    void aPrioritizedCallBorrowsAPermitThatIsNear() {
        load(FlowRule.rate("r", 1));
        EntryRequest urgent = EntryRequest.of("r").prioritized();
        assertThat(passed(1, "r")).isOne();
        advance(500);
        assertThat(passed(1, urgent)).isZero();
        advance(100);

        assertThat(passed(1, urgent)).isOne();

        assertThat(Duration.ofNanos(time.nanoTime())).isEqualTo(Duration.ofSeconds(1));
        assertThat(passed(1, "r")).isZero();
        assertThat(engine.statistics().resource("r").lastMinute().borrowed()).isOne();
    }

    @Test
    void aRelateRuleGivesWayToAnotherResource() {
        load(FlowRule.rate("read", 3).yieldingTo("write"), FlowRule.rate("write", 4));
        assertThat(passed(50, "read")).isEqualTo(50);
        assertThat(passed(2, "write")).isEqualTo(2);
        assertThat(passed(50, "read")).isEqualTo(50);
        assertThat(passed(50, "write")).isEqualTo(2);
        assertThat(passed(50, "read")).isZero();
        advance(1000);
        assertThat(passed(50, "read")).isEqualTo(50);
    }

    @Test
    void aRelateRuleCanWatchConcurrency() {
        load(FlowRule.concurrency("read", 1).yieldingTo("write"));
        Entry writing = hold("write");
        assertThat(passed(1, "read")).isZero();
        writing.exit();
        assertThat(passed(1, "read")).isOne();
    }

    @Test
    void aRuleThatRelatesToItselfIsDirect() {
        load(FlowRule.rate("r", 3).yieldingTo("r"));
        assertThat(passed(9, "r")).isEqualTo(3);
    }

    @Test
    void aChainRuleMatchesTheRouteOrTheSharedContext() {
        load(FlowRule.rate("db", 1).enteredThrough("/a"), FlowRule.rate("db", 4).enteredThrough("web"));
        assertThat(passed(9, EntryRequest.of("db").context(Context.of("web", "/a", ""))))
                .isOne();
        assertThat(passed(9, EntryRequest.of("db").context(Context.of("web", "/b", ""))))
                .isEqualTo(3);
        assertThat(passed(9, "db")).isEqualTo(9);
    }

    @Test
    void aChainRuleForOneOriginMeasuresThemAll() {
        load(FlowRule.rate("r", 3).enteredThrough("test").forOrigin("a"));
        assertThat(passed(2, from("b", "r"))).isEqualTo(2);
        assertThat(passed(9, from("a", "r"))).isOne();
        assertThat(passed(9, from("b", "r"))).isEqualTo(9);
    }

    @Test
    void aRegexCountsEachWholeNameApartAndAddsToExactRules() {
        load(FlowRule.rate("/api/.*", 3).setRegex(true), FlowRule.rate("/api/b", 2));
        assertThat(passed(9, "/api/a")).isEqualTo(3);
        assertThat(passed(9, "/api/b")).isEqualTo(2);
        assertThat(passed(9, "/api/line\nbreak")).isEqualTo(3);
        assertThat(passed(9, "/v2/api/a")).isEqualTo(9);
    }

    @Test
    void aWallClockThatJumpsChangesNoDecision() {
        load(FlowRule.rate("r", 1, Duration.ofMinutes(1)));
        assertThat(passed(2, "r")).isOne();
        time.setWallClock(Instant.parse("2040-01-01T00:00:00Z"));
        assertThat(passed(2, "r")).isZero();
        time.setWallClock(Instant.EPOCH);
        advance(60_000);
        assertThat(passed(2, "r")).isOne();
    }

    @Test
    void theTimeToRetryCountsAPermitThatAPrioritizedCallHasTakenSinceTheLastRefusal() {
        load(FlowRule.rate("r", 1));
        assertThat(refusal("r")).isNull();
        advance(700);
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofMillis(290));

        assertThat(engine.admit(EntryRequest.of("r").prioritized())).isNotDone();

        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofMillis(1290));
    }
}
