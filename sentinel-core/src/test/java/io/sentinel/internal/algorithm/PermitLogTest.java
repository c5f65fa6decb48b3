package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermitLogTest {

    /** Its pace is one permit a millisecond, and a run gathers 10 ms. */
    private static final Limit THOUSAND = Limit.rate(1000, SECOND);

    private final PermitLog log = new PermitLog();

    private void add(Limit limit, int permits, long... millis) {
        for (long each : millis) {
            log.advance(limit, T + each * MS);
            log.add(permits, T + each * MS);
        }
    }

    private List<Long> millis() {
        return LongStream.range(0, log.used())
                .mapToObj(i -> (log.timeOf(i) - T) / MS)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"128,0", "129,3"})
    void timesAreExactUpToACapacityOf128(int capacity, long second) {
        add(Limit.rate(capacity, SECOND), 1, 0, 0, 3);

        assertThat(millis()).containsExactly(0L, second, 3L);
    }

    @Test
    void aRunKeepsTheTimesOfPunctualCallersAndOfBursts() {
        add(THOUSAND, 1, 0, 1, 2, 3);
        add(THOUSAND, 3, 20);
        add(THOUSAND, 1, 40, 45, 50, 51);

        assertThat(millis()).containsExactly(0L, 1L, 2L, 3L, 20L, 20L, 20L, 48L, 49L, 50L, 51L);
    }

    @Test
    void aNewPaceLeavesOnlyTheEndOfEachRun() {
        add(THOUSAND, 1, 0, 1, 2, 20, 21);

        log.advance(Limit.rate(2000, SECOND), T + 21 * MS);

        assertThat(millis()).containsExactly(2L, 2L, 2L, 21L, 21L);
    }

    @Test
    void aRefundTakesFromTheRunsAtAndAfterItsTime() {
        add(Limit.rate(100, SECOND), 2, 0, 10, 20, 30);

        log.remove(3, T + 10 * MS);
        assertThat(millis()).containsExactly(0L, 0L, 20L, 30L, 30L);

        log.remove(9, T + 20 * MS);
        assertThat(millis()).containsExactly(0L, 0L);
        assertThat(log.newest()).isEqualTo(T);
    }

    @Test
    void aRefundFromARunLeavesTheRestNoEarlierThanTheyWere() {
        add(THOUSAND, 1, 0, 1, 2, 3, 4);

        log.remove(2, T);

        assertThat(millis()).containsExactly(2L, 3L, 4L);
    }

    @Test
    void aRefundOfWhatHasComeBackTakesNothing() {
        add(Limit.rate(100, SECOND), 1, 0, 500, 1000);

        log.remove(1, T);

        assertThat(millis()).containsExactly(500L, 1000L);
    }

    @Test
    void permitsThatAreChargedUncheckedTakeBoundedSpace() {
        int empty = log.bytes();
        Limit low = Limit.rate(5, SECOND);
        for (int i = 0; i < 10_000; i++) {
            log.advance(low, T + i * 90_000L);
            log.add(1, T + i * 90_000L);
        }

        assertThat(log.used()).isEqualTo(10_000);
        assertThat(log.bytes() - empty).isBetween(256 * 24, 370 * 24);
    }
}
