package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.keys.Usage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseTest {

    private static final Limit DENSE = Limit.rate(10_000, SECOND);
    private static final long END = T + Lease.LENGTH_NANOS;

    private final Lease lease = new Lease();
    private final PermitLog log = new PermitLog();

    private long taken(int attempts) {
        return IntStream.range(0, attempts).filter(i -> lease.take(DENSE, T)).count();
    }

    @ParameterizedTest
    @CsvSource({"0,0", "1,0", "2,1", "20,10", "100000,4096"})
    void aThreadGetsItsStripeOfHalfTheFreePermits(long freeForEachStripe, long expected) {
        log.advance(DENSE, T);
        lease.open(DENSE, freeForEachStripe * StripedPermits.COUNT, T);

        assertThat(taken(5000)).isEqualTo(expected);
        assertThat(lease.close(log)).isEqualTo(expected);
        assertThat(log.used()).isEqualTo(expected);
    }

    @Test
    void itServesOneLimitUntilItsEndWhereItsPermitsAreBooked() {
        log.advance(DENSE, T);
        lease.open(DENSE, 1000, T);

        assertThat(lease.take(DENSE, END - 1)).isTrue();
        assertThat(lease.take(DENSE, END)).isFalse();
        assertThat(lease.take(Limit.rate(10_000, SECOND), T)).isFalse();

        assertThat(lease.close(log)).isOne();
        assertThat(log.newest()).isEqualTo(END);
        assertThat(taken(1)).isZero();
        assertThat(lease.close(log)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"10000,8,0,true", "9999,8,0,false", "10000,7,0,false", "10000,8,14,true", "10000,8,15,false"})
    void aWindowLeasesOnlyToDenseTrafficUnderAHighLimit(int count, int calls, long gapMicros, boolean leases) {
        Limit limit = Limit.rate(count, SECOND);
        SlidingWindow window = new SlidingWindow();
        int plain = window.bytes();

        for (int i = 0; i < calls; i++) {
            assertThat(window.reserve(limit, 1, T + i * gapMicros * 1000)).isZero();
        }

        assertThat(window.bytes()).isEqualTo(plain + (leases ? StripedPermits.BYTES : 0));
    }

    @Test
    void aWindowKeepsALeasedPermitUntilAWindowAfterTheLeasesEnd() {
        SlidingWindow window = new SlidingWindow();
        for (int i = 0; i < 9; i++) {
            window.reserve(DENSE, 1, T);
        }

        assertThat(window.usage(T)).isEqualTo(new Usage(9, 10_000, END + SECOND, SECOND));
    }

    @Test
    void aStripeGivesOutWhatWasPutInAndNoMore() {
        StripedPermits permits = new StripedPermits();
        permits.put();
        permits.put();

        assertThat(List.of(permits.take(), permits.take(), permits.take())).containsExactly(true, true, false);

        permits.fill(3);
        assertThat(permits.drain()).isEqualTo(3L * StripedPermits.COUNT);
        assertThat(permits.drain()).isZero();
    }
}
