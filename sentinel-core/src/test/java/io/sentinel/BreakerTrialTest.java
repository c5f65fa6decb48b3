package io.sentinel;

import static io.sentinel.spi.CircuitBreaker.State.CLOSED;
import static io.sentinel.spi.CircuitBreaker.State.HALF_OPEN;
import static io.sentinel.spi.CircuitBreaker.State.OPEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.SentinelListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a breaker that has opened closes again. */
class BreakerTrialTest extends EngineTest {

    private final List<CircuitBreaker.State> changes = new ArrayList<>();
    private int probes;

    private void trip(DegradeRule rule) {
        engine.extensions().addListener(new SentinelListener() {
            @Override
            public void onBreakerTransition(BreakerTransition transition) {
                changes.add(transition.to());
            }
        });
        load(rule.setMinRequestAmount(1));
        while (changes.isEmpty()) {
            Entry entry = hold("r");
            advance(rule.grade() == DegradeRule.Grade.SLOW_RATIO ? 500 : 0);
            entry.end(Outcome.FAILURE);
        }
    }

    private CircuitBreaker.State state() {
        return engine.breakers("r").get(0).currentState();
    }

    /** Starts calls together, as {@code Mono.zip} does. The first refusal cancels them all, and the result is empty. */
    private List<Entry> zip(int calls) {
        List<Entry> started = new ArrayList<>();
        try {
            while (started.size() < calls) {
                started.add(hold("r"));
                probes++;
            }
            return started;
        } catch (BlockException refused) {
            started.forEach(entry -> entry.end(Outcome.IGNORED));
            return List.of();
        }
    }

    /** Sends a request every so often. Each of its calls takes 20 ms. */
    private void send(int fanOut, int everyMillis, int forMillis, Outcome outcome) {
        Map<Integer, List<Entry>> endingAt = new HashMap<>();
        for (int millis = 0; millis <= forMillis + 20; millis++) {
            endingAt.getOrDefault(millis, List.of()).forEach(entry -> entry.end(outcome));
            if (millis % everyMillis == 0 && millis <= forMillis) {
                endingAt.put(millis + 20, zip(fanOut));
            }
            advance(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "2, 100", "2, 900", "5, 3", "8, 100", "32, 1", "32, 100", "32, 500"})
    void underFanOutItClosesWithinThreeOpenPeriods(int fanOut, int everyMillis) {
        trip(DegradeRule.errorCount("r", 1).openFor(Duration.ofSeconds(1)));
        send(fanOut, everyMillis, 2970, Outcome.SUCCESS);

        assertThat(changes).containsExactly(OPEN, HALF_OPEN, CLOSED);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 4", "32, 32"})
    void whileTheBackendIsDownTheProbesStayFewAndEachChangeIsHeardOnce(int fanOut, int mostInAPeriod) {
        trip(DegradeRule.errorCount("r", 1).openFor(Duration.ofSeconds(1)));
        send(fanOut, 1, 20_000, Outcome.FAILURE);

        assertThat(probes).isBetween(19, 20 * mostInAPeriod);
        assertThat(changes).hasSize(1 + 2 * 19).doesNotContain(CLOSED);
        send(fanOut, 1, 1100, Outcome.SUCCESS);
        assertThat(state()).isEqualTo(CLOSED);
    }

    @Test
    void aFanOutThatIsTooWideOpensItAgainInsteadOfProbingForEver() {
        trip(DegradeRule.errorCount("r", 1).openFor(Duration.ofSeconds(10)));
        send(1000, 10, 15_000, Outcome.SUCCESS);

        assertThat(probes).isEqualTo(1 + 4 + 32 + 64);
        assertThat(changes).containsExactly(OPEN, HALF_OPEN, OPEN);
    }

    @Test
    void probesThatTimeOutAmongOtherTrafficGoOneAtATime() {
        trip(DegradeRule.errorRatio("r", 0.5));
        advance(10_000);
        for (int second = 0; second < 9; second++) {
            Entry probe = hold("r");
            assertThat(passed(5, "r")).isZero();
            advance(1000);
            probe.end(Outcome.IGNORED);
        }

        assertThat(changes).containsExactly(OPEN, HALF_OPEN);
    }

    /** Sends 100 calls a second to a resource that hangs. Each caller cancels after a second. */
    private void sendAndTimeOut(int seconds) {
        Map<Integer, List<Entry>> endingAt = new HashMap<>();
        for (int tick = 0; tick < (seconds + 1) * 100; tick++) {
            endingAt.getOrDefault(tick, List.of()).forEach(entry -> entry.end(Outcome.IGNORED));
            if (tick < seconds * 100) {
                endingAt.put(tick + 100, zip(1));
            }
            advance(10);
        }
    }

    @Test
    void probesThatTimeOutUnderHeavyTrafficTryEachWidthOnce() {
        trip(DegradeRule.errorRatio("r", 0.5));
        advance(10_000);
        sendAndTimeOut(45);

        assertThat(probes).isLessThanOrEqualTo(45 + 4 + 32 + 64);
        assertThat(changes).containsExactly(OPEN, HALF_OPEN, OPEN);
    }

    @Test
    void timeOutsDoNotWidenTheNextTrial() {
        trip(DegradeRule.errorRatio("r", 0.5));
        advance(10_000);
        sendAndTimeOut(25);
        fail(1, "r");
        advance(10_000);

        assertThat(zip(2)).isEmpty();
    }

    @Test
    void aFanOutThatCancelsLateStillClosesIt() {
        trip(DegradeRule.errorRatio("r", 0.5));
        advance(10_000);
        for (int second = 0; second < 25; second++) {
            List<AsyncEntry> admitted = Stream.generate(() -> engine.admit(EntryRequest.of("r")))
                    .limit(8)
                    .filter(call -> !call.isCompletedExceptionally())
                    .map(CompletableFuture::join)
                    .toList();
            advance(1000);
            admitted.forEach(entry -> entry.end(admitted.size() < 8 ? Outcome.IGNORED : Outcome.SUCCESS));
        }

        assertThat(changes).containsExactly(OPEN, HALF_OPEN, CLOSED);
    }

    @Test
    void aLateProbesSuccessCounts() {
        trip(DegradeRule.errorRatio("r", 0.5));
        advance(10_000);
        Entry first = hold("r");
        for (int second = 1; second <= 30; second++) {
            advance(1000);
            assertThat(engine.admit(EntryRequest.of("r")).isCompletedExceptionally())
                    .isEqualTo(second % 10 != 0);
        }
        first.exit();

        assertThat(changes).containsExactly(OPEN, HALF_OPEN, CLOSED);
    }

    @Test
    void aProbeThatHangsUnderASlowCallRuleFailsAtTheThreshold() {
        trip(DegradeRule.slowCalls("r", Duration.ofMillis(200), 1));
        advance(10_000);
        hold("r");
        advance(1201);

        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofSeconds(9));
        assertThat(changes).containsExactly(OPEN, HALF_OPEN, OPEN);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0.5, SSSS, CLOSED", "1, 0.5, SSS, HALF_OPEN", "1, 0.5, FSFS, CLOSED", "1, 0.5, FFF, OPEN",
        "1, 1, FFFS, CLOSED", "1, 1, FFFF, OPEN", "2, 9, SSSS, CLOSED", "2, 9, SF, OPEN"
    })
    void severalProbesDecideByTheRulesRatioOrByTheFirstError(
            int grade, double count, String results, CircuitBreaker.State expected) {
        trip(new DegradeRule("r")
                .setGrade(grade)
                .setCount(count)
                .setTimeWindow(1)
                .setProbes(4));
        advance(1000);
        List<Entry> trial = zip(4);
        assertThat(passed(1, "r")).isZero();
        for (int i = 0; i < results.length(); i++) {
            trial.get(i).end(results.charAt(i) == 'S' ? Outcome.SUCCESS : Outcome.FAILURE);
        }

        assertThat(state()).isEqualTo(expected);
    }

    @Test
    void oneOfSeveralProbesThatIsCancelledFreesItsPlaceAtOnce() {
        trip(DegradeRule.errorRatio("r", 0.5).setProbes(2));
        advance(10_000);
        zip(2).get(0).end(Outcome.IGNORED);

        assertThat(passed(5, "r")).isOne();
    }
}
