package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sentinel.rule.FlowRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WarmUpRuleTest extends EngineTest {

    private final FlowRule rule = FlowRule.rate("r", 100).warmingUp(Duration.ofSeconds(10));

    private List<Integer> saturate(int seconds) {
        List<Integer> perSecond = new ArrayList<>();
        for (int i = 0; i < seconds; i++) {
            perSecond.add(passed(300, "r"));
            advance(1000);
        }
        return perSecond;
    }

    @Test
    void theRateClimbsFromAThirdToAllOfIt() {
        load(rule);
        assertThat(saturate(13)).containsExactly(33, 34, 36, 38, 41, 44, 47, 52, 58, 68, 83, 100, 100);
    }

    @Test
    void aQuietSpellMakesItColdAgain() {
        load(rule);
        saturate(15);
        advance(20_000);
        assertThat(saturate(1)).containsExactly(33);
    }

    @Test
    void lightTrafficDoesNotWarmIt() {
        load(rule);
        for (int i = 0; i < 60; i++) {
            assertThat(passed(20, "r")).isEqualTo(20);
            advance(1000);
        }
        assertThat(saturate(1)).containsExactly(34);
    }

    @Test
    void itStaysWarmThroughAReloadThatChangesItsCount() {
        load(rule);
        saturate(15);
        load(rule.setCount(200), FlowRule.rate("unrelated", 1));
        assertThat(saturate(2)).containsExactly(200, 200);
    }

    @Test
    void theColdFactorIsASetting() {
        rebuild(settings -> settings.coldFactor(5));
        load(rule);
        assertThat(saturate(1)).containsExactly(20);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1, 2, 2.9, 3, 4})
    void aLowCountAdmitsAtOnceAndWarmsUp(double count) {
        load(rule.setCount(count));
        assertThat(passed(9, "r")).isOne();
        int lastTwentySeconds = 0;
        for (int tick = 0; tick < 6000; tick++) {
            advance(10);
            int passed = passed(5, "r");
            lastTwentySeconds += tick >= 4000 ? passed : 0;
        }
        assertThat((double) lastTwentySeconds).isCloseTo(20 * count, within(2.0));
    }

    @Test
    void withAQueueItSpacesCallsAtTheClimbingRate() {
        load(rule.setCount(6000).queueing(Duration.ofSeconds(1)));
        assertThat(passed(1001, "r")).isEqualTo(1001);
        assertThat(time.nanoTime() / 1e9).isCloseTo(0.5, within(1e-4));

        assertThat(passed(50_000, "r")).isEqualTo(50_000);
        long warm = time.nanoTime();
        assertThat(passed(3000, "r")).isEqualTo(3000);
        assertThat((time.nanoTime() - warm) / 1e9).isCloseTo(0.5, within(1e-4));
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 7, 10})
    void callsThatAreHeavierThanTheColdRateWarmItUpWithoutSkippingTheRamp(int weight) {
        load(rule.setCount(10));
        List<Integer> bySecond = new ArrayList<>();
        for (int second = 0; second < 40; second++) {
            bySecond.add(passed(1, EntryRequest.of("r").count(weight)));
            advance(1000);
        }

        assertThat(bySecond.subList(0, 2)).containsExactly(1, 0);
        assertThat(bySecond.subList(20, 40)).containsOnly(1);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "2, true", "25, true"})
    void weightedCallsThatSaturateItReachTheFullRate(int weight, boolean queueing) {
        load(queueing ? rule.setCount(10).queueing(Duration.ofMillis(500)) : rule.setCount(10));
        int lastMinute = 0;
        for (int tick = 0; tick < 2400; tick++) {
            boolean refused = engine.admit(EntryRequest.of("r").count(weight)).isCompletedExceptionally();
            lastMinute += tick >= 1200 && !refused ? weight : 0;
            advance(50);
        }

        assertThat(lastMinute).isBetween(540, 625);
    }
}
