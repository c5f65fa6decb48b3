package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static io.sentinel.internal.algorithm.Limiter.REFUSED;
import static io.sentinel.internal.algorithm.Limiter.retryAfterNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sentinel.internal.FakeCall;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The class's own example: the store holds 500 to 1,000 tokens, and the rate is 100 / (1 + (tokens - 500) / 250). */
class WarmUpTest {

    private static final Limit HUNDRED = Limit.rate(100, SECOND);
    private static final Limit QUEUEING = HUNDRED.waitingUpTo(10 * SECOND);

    private final WarmUp warmUp = around(new SlidingWindow());

    private static WarmUp around(Limiter limiter) {
        return new WarmUp(limiter, 10 * SECOND, 3, null);
    }

    private long rate(Limit limit, int second) {
        return IntStream.range(0, 300)
                .filter(i -> warmUp.reserve(limit, 1, T + second * SECOND) == 0)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"0,33", "250,50", "400,71", "500,100", "900,100"})
    void eachPermitThatPassedTakesOneToken(int charged, int rate) {
        warmUp.charge(HUNDRED, charged, T);

        assertThat(rate(HUNDRED, 1)).isEqualTo(rate);
    }

    @ParameterizedTest
    @CsvSource({"32,44", "33,53"})
    void aStepBelowTheColdRateCoolsItDown(int permits, int rate) {
        warmUp.charge(HUNDRED, 250, T);
        warmUp.charge(HUNDRED, permits, T + SECOND);

        assertThat(rate(HUNDRED, 2)).isEqualTo(rate);
    }

    @Test
    void aNewThresholdIsAsWarmAsTheOldOne() {
        warmUp.charge(HUNDRED, 250, T);

        assertThat(rate(Limit.rate(200, SECOND), 1)).isEqualTo(100);
        assertThat(rate(Limit.rate(400, SECOND), 1)).as("the rest of 200").isEqualTo(100);
    }

    @Test
    void stepsFollowTheClocksSeconds() {
        warmUp.charge(HUNDRED, 250, T + 700 * MS);

        assertThat(warmUp.reserve(HUNDRED, 0, T + SECOND)).isZero();
        assertThat(IntStream.range(0, 99).filter(i -> warmUp.reserve(HUNDRED, 1, T + 1700 * MS) == 0))
                .hasSize(50);
    }

    @Test
    void whatTheFullRateCannotHoldIsRefusedWithNoHint() {
        assertThat(warmUp.reserve(HUNDRED, 101, T)).isEqualTo(REFUSED);
        assertThat(warmUp.reserve(Limit.rate(0, SECOND), 0, T)).isEqualTo(REFUSED);
        assertThat(warmUp.reserve(HUNDRED, 100, T)).isZero();
    }

    @Test
    void nothingPassesUntilAHeavyCallIsPaidFor() {
        assertThat(warmUp.reserve(HUNDRED, 66, T)).isZero();

        assertThat(retryAfterNanos(warmUp.reserve(HUNDRED, 1, T + SECOND))).isEqualTo(990 * MS);
        assertThat(warmUp.allowance(at(T + SECOND))).contains(new Allowance(0, Duration.ofMillis(990)));
        assertThat(warmUp.allowance(at(T + 1990 * MS)).orElseThrow().remaining())
                .isPositive();
        assertThat(warmUp.reserve(HUNDRED, 66, T + 1990 * MS)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"32,true", "33,false"})
    void aHeavyCallNeedsSomeOfThePresentRate(int taken, boolean passes) {
        assertThat(warmUp.reserve(HUNDRED, taken, T)).isZero();

        assertThat(warmUp.reserve(HUNDRED, 50, T)).isEqualTo(passes ? 0 : REFUSED);
    }

    @Test
    void onlyItsOwnRefundUndoesAHeavyCall() {
        warmUp.reserve(HUNDRED, 2, T);
        warmUp.reserve(HUNDRED, 66, T + MS);

        warmUp.refund(2, T);
        assertThat(warmUp.used(T + MS)).isEqualTo(66);
        assertThat(warmUp.reserve(HUNDRED, 1, T + 1500 * MS)).isNegative();

        warmUp.refund(66, T + MS);
        assertThat(warmUp.reserve(HUNDRED, 1, T + 1500 * MS)).isZero();
    }

    @Test
    void refundedCallsWarmNothing() {
        for (int second = 0; second < 5; second++) {
            assertThat(warmUp.reserve(HUNDRED, 33, T + second * SECOND)).isZero();
            warmUp.refund(33, T + second * SECOND);
        }

        assertThat(rate(HUNDRED, 5)).isEqualTo(33);
    }

    @ParameterizedTest
    @CsvSource({"1,34", "2,38"})
    void aStepInWhichAWeightedCallWasRefusedIsNotLight(int attempts, int rate) {
        for (int i = 0; i < 5 * attempts; i++) {
            warmUp.reserve(HUNDRED, 20, T + i / attempts * SECOND);
        }

        assertThat(rate(HUNDRED, 5)).isEqualTo(rate);
    }

    @ParameterizedTest
    @CsvSource({"1,20,29200", "2,10,26000", "20,1,29200"})
    void aStepInWhichAWeightedCallWaitedIsNotLight(int calls, int weight, long spacingMicros) {
        WarmUp queue = around(new Pacer());
        for (int i = 0; i < 5 * calls; i++) {
            assertThat(queue.reserve(QUEUEING, weight, T + i / calls * SECOND)).isNotNegative();
        }

        assertThat(queue.reserve(QUEUEING, 1, T + 5 * SECOND)).isZero();
        assertThat(queue.reserve(QUEUEING, 1, T + 5 * SECOND)).isCloseTo(spacingMicros * 1000, within(10L));
    }

    /** At 71 a second, a call of 100 keeps two steps busy. Each idle step after those adds 100 tokens. */
    @ParameterizedTest
    @CsvSource({"3,100", "4,71", "5,55"})
    void itCoolsDownOnlyOnceAHeavyCallIsPaidFor(int second, int rate) {
        warmUp.charge(HUNDRED, 400, T);
        assertThat(warmUp.reserve(HUNDRED, 100, T + SECOND)).isZero();

        assertThat(rate(HUNDRED, second)).isEqualTo(rate);
    }

    @Test
    void anOverdraftIsChargedWhole() {
        assertThat(warmUp.reserve(HUNDRED, new FakeCall(250, T, true))).isZero();
        assertThat(warmUp.reserve(HUNDRED, new FakeCall(250, T, true))).isNegative();

        assertThat(warmUp.used(T)).isEqualTo(250);
        assertThat(rate(HUNDRED, 1)).isEqualTo(50);
    }

    @Test
    void itsWarmthIsWorthKeepingForTwoPeriods() {
        assertThat(warmUp.usage(T)).isEqualTo(Usage.IDLE);
        warmUp.reserve(HUNDRED, 1, T);

        assertThat(warmUp.usage(T).permits()).isOne();
        assertThat(warmUp.usage(T + 21 * SECOND - 1)).isEqualTo(Usage.LEARNED);
        assertThat(warmUp.usage(T + 21 * SECOND)).isEqualTo(Usage.IDLE);
        assertThat(around(new SlidingWindow()).bytes()).isGreaterThan(new SlidingWindow().bytes());
    }
}
