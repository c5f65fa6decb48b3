package io.sentinel.internal.breaker;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.Debts;
import io.sentinel.internal.keys.Usage;
import io.sentinel.rule.DegradeRule;
import io.sentinel.spi.CircuitBreaker.State;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One breaker, without an engine. It opens on its first bad call, and stays open for ten seconds. */
class BreakerStatesTest {

    private static final long TRIAL = T + 10 * SECOND;

    private static BreakerSpec spec(DegradeRule rule) {
        return BreakerSpec.of(rule.setMinRequestAmount(1).setTimeWindow(10));
    }

    private static DegradeRule errors() {
        return DegradeRule.errorCount("r", 0).setProbes(1);
    }

    private static DegradeRule slowAfter(long millis) {
        return DegradeRule.slowCalls("r", Duration.ofMillis(millis), 0.5).setProbes(1);
    }

    private static Breaker breaker(DegradeRule rule, Debt debt) {
        return new Breaker(spec(rule), debt, new SentinelListener() {});
    }

    private static Breaker opened(DegradeRule rule) {
        Breaker breaker = breaker(rule, Debt.NONE);
        call(breaker, T, Outcome.FAILURE);
        return breaker;
    }

    private static void call(Breaker breaker, long now, Outcome outcome) {
        admitted(breaker, now).complete(at(now), outcome, now);
    }

    private static Permit admitted(Breaker breaker, long now) {
        Permit permit = breaker.reserve(at(now));
        assertThat(permit).isNotInstanceOf(Permit.Refused.class);
        return permit;
    }

    /** The calls that get through, of as many as it takes to be refused. */
    private static List<Permit> probes(Breaker breaker, long now) {
        return Stream.generate(() -> breaker.reserve(at(now)))
                .limit(100)
                .takeWhile(permit -> !(permit instanceof Permit.Refused))
                .toList();
    }

    @Test
    void aClosedBreakerIsKeptWhileACallMayStillBeRunning() {
        Breaker breaker = breaker(errors(), Debt.NONE);
        Permit running = admitted(breaker, T);
        admitted(breaker, T + SECOND);

        assertThat(breaker.usage(T + 300 * SECOND)).isEqualTo(Usage.LEARNED);
        assertThat(breaker.usage(T + 300 * SECOND + 1)).isEqualTo(Usage.IDLE);

        running.complete(at(T), Outcome.SUCCESS, T + 400 * SECOND);
        assertThat(breaker.usage(T + 400 * SECOND)).isEqualTo(Usage.LEARNED);
    }

    @Test
    void anOpenBreakerBlocksItsKeyAndIsKeptForAMinuteMore() {
        Breaker breaker = opened(errors());

        assertThat(breaker.usage(T + SECOND)).isEqualTo(Usage.blockedUntil(TRIAL, T + SECOND));
        assertThat(breaker.usage(TRIAL)).isEqualTo(Usage.LEARNED);
        assertThat(breaker.usage(TRIAL + 60 * SECOND - 1)).isEqualTo(Usage.LEARNED);
        assertThat(breaker.usage(TRIAL + 60 * SECOND)).isEqualTo(Usage.IDLE);
    }

    @Test
    void aKeyThatOwesComesBackOpenAndOwesNothingTwice() {
        Breaker breaker = breaker(errors(), Debts.of(1, T + 3 * SECOND));

        assertThat(breaker.usage(T)).isEqualTo(Usage.LEARNED);
        assertThat(probes(breaker, T + 3 * SECOND - 1)).isEmpty();
        assertThat(probes(breaker, T + 3 * SECOND)).hasSize(1);
    }

    @Test
    void aProbeHoldsTheTrialUntilItIsGivenUp() {
        Breaker breaker = opened(errors());
        admitted(breaker, TRIAL);
        long givenUp = TRIAL + 10 * SECOND;

        assertThat(breaker.usage(givenUp - 1)).isEqualTo(Usage.IN_USE);
        assertThat(breaker.usage(givenUp)).isEqualTo(Usage.LEARNED);
        assertThat(breaker.usage(givenUp + 60 * SECOND)).isEqualTo(Usage.IDLE);
        assertThat(probes(breaker, givenUp - 1)).isEmpty();
        assertThat(probes(breaker, givenUp)).hasSize(1);
    }

    @Test
    void aTrialWithNoProbeRunningMayBeDropped() {
        Breaker breaker = opened(errors());

        admitted(breaker, TRIAL).cancel(at(TRIAL));

        assertThat(breaker.usage(TRIAL)).isEqualTo(Usage.LEARNED);
    }

    @Test
    void aTrialAdmitsOnlyTheProbesThatItStillNeeds() {
        Breaker breaker = opened(DegradeRule.errorRatio("r", 0.5).setProbes(5));
        call(breaker, TRIAL, Outcome.SUCCESS);
        call(breaker, TRIAL, Outcome.FAILURE);

        assertThat(probes(breaker, TRIAL)).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({"250,4", "251,1"})
    void aProbeThatIsCancelledJustAfterARefusalWidensTheTrial(long millis, int width) {
        Breaker breaker = opened(errors());
        long cancelled = TRIAL + millis * MS;

        probes(breaker, TRIAL).get(0).complete(at(TRIAL), Outcome.IGNORED, cancelled);

        assertThat(probes(breaker, cancelled)).hasSize(width);
    }

    @Test
    void aProbeThatNeverRanLeavesItsPlaceInAWideRound() {
        Breaker breaker = opened(errors());
        probes(breaker, TRIAL).get(0).complete(at(TRIAL), Outcome.IGNORED, TRIAL);

        probes(breaker, TRIAL).get(0).cancel(at(TRIAL));

        assertThat(probes(breaker, TRIAL)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"50,CLOSED", "51,OPEN"})
    void aCallIsSlowFromTheNextWholeMillisecond(long millis, State state) {
        Breaker breaker = breaker(slowAfter(50), Debt.NONE);

        admitted(breaker, T).complete(at(T), Outcome.SUCCESS, T + millis * MS);

        assertThat(breaker.currentState()).isEqualTo(state);
    }

    @Test
    void aCallThatHangsOpensTheBreakerFromWhenItTurnedSlowUnlessItWasCancelled() {
        Breaker breaker = breaker(slowAfter(999), Debt.NONE);
        admitted(breaker, T - 5 * SECOND).cancel(at(T - 5 * SECOND));
        admitted(breaker, T);

        assertThat(probes(breaker, T + 11 * SECOND - 1)).isEmpty();
        assertThat(probes(breaker, T + 11 * SECOND)).hasSize(1);
    }

    @Test
    void aReloadKeepsTheCountsUnlessTheWindowGrows() {
        Breaker kept = breaker(slowAfter(50), Debt.NONE);
        Breaker emptied = breaker(slowAfter(50), Debt.NONE);
        List<Breaker> both = List.of(kept, emptied);
        both.forEach(each -> call(each, T, Outcome.SUCCESS));

        kept.follow(spec(slowAfter(60)));
        emptied.follow(spec(slowAfter(600)));
        both.forEach(each -> admitted(each, T).complete(at(T), Outcome.SUCCESS, T + 700 * MS));

        assertThat(both).map(Breaker::currentState).containsExactly(State.CLOSED, State.OPEN);
    }

    @ParameterizedTest
    @CsvSource({"99,1000", "699,1400", "2999,4000"})
    void theWindowIsLongEnoughToHoldASlowCall(long slowMillis, long windowMillis) {
        assertThat(spec(slowAfter(slowMillis).setStatIntervalMs(1000)).windowNanos())
                .isEqualTo(windowMillis * MS);
    }
}
