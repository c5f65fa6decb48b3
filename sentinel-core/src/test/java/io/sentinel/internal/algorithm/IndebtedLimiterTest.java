package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static io.sentinel.internal.algorithm.Limiter.REFUSED;
import static io.sentinel.internal.algorithm.Limiter.retryAfterNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.FakeCall;
import io.sentinel.internal.keys.Debts;
import io.sentinel.internal.keys.Usage;
import org.junit.jupiter.api.Test;

class IndebtedLimiterTest {

    private static final Limit FIVE = Limit.rate(5, SECOND);

    private static Limiter owing(int permits, long millis) {
        return new SlidingWindow().owing(Debts.of(permits, T + millis * MS));
    }

    @Test
    void theDebtLowersTheLimitUntilItRunsOut() {
        Limiter limiter = owing(3, 400);

        assertThat(limiter.reserve(FIVE, 2, T)).isZero();
        assertThat(limiter.used(T)).isEqualTo(5);
        assertThat(retryAfterNanos(limiter.reserve(FIVE, 1, T + 100 * MS))).isEqualTo(300 * MS);
        assertThat(limiter.reserve(FIVE, 3, T + 400 * MS)).isZero();
        assertThat(retryAfterNanos(limiter.reserve(FIVE, 1, T + 400 * MS))).isEqualTo(590 * MS);
    }

    @Test
    void aRefusalNamesWhateverComesBackFirst() {
        Limiter limiter = owing(3, 5000);
        limiter.reserve(FIVE, 2, T);

        assertThat(retryAfterNanos(limiter.reserve(FIVE, 1, T))).isEqualTo(990 * MS);
        assertThat(retryAfterNanos(limiter.reserve(FIVE, 5, T))).isEqualTo(5 * SECOND);
        assertThat(limiter.reserve(FIVE, 6, T)).isEqualTo(REFUSED);
    }

    @Test
    void anOverdraftNeedsOnePermitBeyondTheDebt() {
        Limiter nearlySpent = owing(4, 400);

        assertThat(nearlySpent.reserve(FIVE, new FakeCall(9, T, true))).isZero();
        assertThat(nearlySpent.used(T)).isEqualTo(13);
        assertThat(retryAfterNanos(owing(5, 400).reserve(FIVE, new FakeCall(9, T, true))))
                .isEqualTo(400 * MS);
    }

    @Test
    void onlyItsOwnPermitsAreHandedBackToTheSketch() {
        Limiter limiter = owing(2, 400);
        limiter.charge(FIVE, 1, T);

        assertThat(limiter.usage(T)).isEqualTo(new Usage(1, 5, T + SECOND, SECOND));
        assertThat(limiter.allowance(at(T)).orElseThrow().remaining()).isEqualTo(2);

        limiter.refund(1, T);
        assertThat(limiter.usage(T)).isEqualTo(Usage.IDLE);
        assertThat(owing(2, 400).bytes()).isGreaterThan(new SlidingWindow().bytes());
    }
}
