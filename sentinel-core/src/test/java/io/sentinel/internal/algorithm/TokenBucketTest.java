package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static io.sentinel.internal.algorithm.Limiter.REFUSED;
import static io.sentinel.internal.algorithm.Limiter.retryAfterNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.FakeCall;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TokenBucketTest {

    private static final Limit TWO_WITH_A_BURST_OF_EIGHT = Limit.bucket(2, SECOND, 8);

    private final TokenBucket bucket = new TokenBucket();

    private long reserve(int permits, long millis) {
        return bucket.reserve(TWO_WITH_A_BURST_OF_EIGHT, permits, T + millis * MS);
    }

    @Test
    void aRefusalSaysWhenEnoughHasBeenEarned() {
        reserve(9, 0);

        assertThat(retryAfterNanos(reserve(2, 200))).isEqualTo(800 * MS + 1);
        assertThat(retryAfterNanos(reserve(7, 200))).isEqualTo(2800 * MS);
        assertThat(reserve(11, 200)).isEqualTo(REFUSED);
        assertThat(reserve(7, 3000)).isZero();
    }

    @Test
    void theRefillComesAfterTheInterval() {
        reserve(10, 0);

        assertThat(reserve(1, 1000)).isNegative();
        assertThat(bucket.used(T + SECOND)).isEqualTo(10);
        assertThat(bucket.used(T + SECOND + 1)).isEqualTo(8);
    }

    @Test
    void anOverdraftIsChargedWhole() {
        reserve(9, 0);

        assertThat(bucket.reserve(TWO_WITH_A_BURST_OF_EIGHT, new FakeCall(5, T, true)))
                .isZero();
        assertThat(bucket.reserve(TWO_WITH_A_BURST_OF_EIGHT, new FakeCall(5, T, true)))
                .isNegative();
        assertThat(bucket.used(T)).isEqualTo(14);
    }

    @Test
    void refundingTheCallThatRefilledKeepsTheTimeAlreadyEarned() {
        reserve(10, 0);
        reserve(1, 1400);

        bucket.refund(1, T + 1400 * MS);

        assertThat(bucket.used(T + 2 * SECOND)).isEqualTo(6);
    }

    @Test
    void aRefundAfterAnotherCallGivesBackOnlyItsOwnPermits() {
        reserve(10, 0);
        reserve(1, 1400);
        reserve(1, 1400);

        bucket.refund(1, T + 1400 * MS);
        bucket.refund(5, T);

        assertThat(bucket.used(T + 2 * SECOND)).isEqualTo(9);
    }

    @Test
    void itIsRememberedUntilAllIsEarnedBack() {
        assertThat(bucket.allowance(at(T))).isEmpty();
        reserve(6, 0);

        assertThat(bucket.allowance(at(T + 300 * MS))).contains(new Allowance(4, Duration.ofMillis(700)));
        assertThat(bucket.usage(T)).isEqualTo(new Usage(6, 10, T + 3 * SECOND + 1, SECOND));
        assertThat(bucket.usage(T + 3 * SECOND + 1)).isEqualTo(Usage.IDLE);
    }
}
