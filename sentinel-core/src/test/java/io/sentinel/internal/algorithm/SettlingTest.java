package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static io.sentinel.internal.algorithm.Limiter.retryAfterNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.keys.Debts;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Costs that are charged after the call, and may be owed. */
class SettlingTest {

    private static final Limit TEN = Limit.rate(10, SECOND);

    private final SlidingWindow window = new SlidingWindow();

    @ParameterizedTest
    @CsvSource({"999,55", "1000,45", "2000,35", "4999,15", "5000,5", "5999,5", "6000,0"})
    void eachWindowRepaysOneLimit(long millis, long used) {
        window.settle(TEN, 55, 1000, T);

        assertThat(window.used(T + millis * MS)).isEqualTo(used);
    }

    @Test
    void nothingPassesAndTheKeyStaysBlockedUntilTheDebtIsRepaid() {
        window.settle(TEN, 25, 1000, T);

        assertThat(retryAfterNanos(window.reserve(TEN, 1, T))).isEqualTo(1990 * MS);
        assertThat(window.allowance(at(T))).contains(new Allowance(0, Duration.ofSeconds(2)));
        assertThat(window.usage(T + 500 * MS)).isEqualTo(new Usage(10, 10, T + 3 * SECOND, 2500 * MS));
        assertThat(window.reserve(TEN, 5, T + 2 * SECOND)).isZero();
    }

    @Test
    void theDebtStopsAtItsBoundAndALimitOfZeroHasNone() {
        window.settle(TEN, 4, 20, T);
        window.settle(TEN, 9, 20, T);
        assertThat(window.used(T)).isEqualTo(13);

        window.settle(TEN, 99, 20, T);
        assertThat(window.used(T)).isEqualTo(30);

        window.settle(Limit.rate(0, SECOND), 5, 99, T);
        assertThat(window.used(T)).isEqualTo(10);
    }

    @Test
    void aHigherLimitOrARefundRepaysAtOnce() {
        window.reserve(TEN, 2, T);
        window.settle(TEN, 12, 99, T);

        window.refund(2, T);
        assertThat(window.used(T + SECOND)).isEqualTo(2);

        window.settle(TEN, 18, 99, T + SECOND);
        assertThat(window.reserve(Limit.rate(30, SECOND), 1, T + SECOND)).isZero();
        assertThat(window.used(T + 2 * SECOND)).isZero();
    }

    @Test
    void clearingForgivesEvenTheDebtThatASketchStillHas() {
        Limiter limiter = window.owing(Debts.of(4, T + 5 * SECOND));
        assertThat(limiter.used(T)).isEqualTo(4);
        limiter.settle(TEN, 20, 99, T);
        assertThat(limiter.used(T)).isEqualTo(24);

        limiter.clear();

        assertThat(limiter.used(T)).isZero();
        assertThat(limiter.usage(T + 5 * SECOND - 1)).isEqualTo(Usage.LEARNED);
        assertThat(limiter.usage(T + 5 * SECOND)).isEqualTo(Usage.IDLE);
    }
}
