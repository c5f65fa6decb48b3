package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.algorithm.Limiter.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.keys.Debts;
import io.sentinel.internal.keys.Usage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacerTest {

    private static final Limit TEN_A_SECOND = Limit.rate(10, SECOND).waitingUpTo(60 * SECOND);

    private final Pacer pacer = new Pacer();

    private void queue(int calls) {
        for (int i = 0; i < calls; i++) {
            assertThat(pacer.reserve(TEN_A_SECOND, 1, T)).isEqualTo(i * 100L * MS);
        }
    }

    @Test
    void aLimitOfZeroRefusesWithNoHint() {
        assertThat(pacer.reserve(Limit.rate(0, SECOND), 1, T)).isEqualTo(REFUSED);
    }

    @Test
    void aCallWaitsUntilItsSlotBegins() {
        queue(3);

        assertThat(pacer.used(T + 100 * MS - 1)).isEqualTo(2);
        assertThat(pacer.used(T + 100 * MS)).isOne();
        assertThat(pacer.usage(T + 100 * MS)).isEqualTo(Usage.IN_USE);
        assertThat(pacer.usage(T + 200 * MS)).isEqualTo(Usage.blockedUntil(T + 300 * MS, T + 200 * MS));
        assertThat(pacer.usage(T + 300 * MS)).isEqualTo(Usage.IDLE);
    }

    @Test
    void aCallAfterTheQueueHasEmptiedSpacesTheNextOne() {
        queue(2);

        assertThat(pacer.reserve(TEN_A_SECOND, 1, T + SECOND)).isZero();
        assertThat(pacer.reserve(TEN_A_SECOND, 1, T + SECOND)).isEqualTo(100 * MS);
    }

    @Test
    void onlyTheRefundOfTheLatestSlotFreesIt() {
        queue(1);

        pacer.refund(1, T - SECOND);
        assertThat(pacer.usage(T).isIdle()).isFalse();

        pacer.refund(1, T);
        assertThat(pacer.reserve(TEN_A_SECOND, 1, T)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"7,2100", "8,3000"})
    void aHeavyCallLooksPastFewerThanEightShortGaps(int shortGaps, long waitMillis) {
        queue(30);
        for (int gap = 0; gap < shortGaps; gap++) {
            pacer.refund(1, T + (2L * gap + 1) * 100 * MS);
        }
        pacer.refund(1, T + 2100 * MS);
        pacer.refund(1, T + 2200 * MS);

        assertThat(pacer.reserve(TEN_A_SECOND, 2, T)).isEqualTo(waitMillis * MS);
        assertThat(pacer.reserve(TEN_A_SECOND, 1, T)).isEqualTo(100 * MS);
    }

    @Test
    void gapsThatHaveBeenFilledDoNotEndTheSearch() {
        queue(30);
        for (int gap = 0; gap < 10; gap++) {
            pacer.refund(1, T + (2L * gap + 1) * 100 * MS);
        }

        for (int gap = 0; gap < 10; gap++) {
            assertThat(pacer.reserve(TEN_A_SECOND, 1, T)).isEqualTo((2L * gap + 1) * 100 * MS);
        }
    }

    @Test
    void aKeyThatOwesWaitsForItsDebt() {
        assertThat(pacer.owing(Debts.of(1, T + SECOND)).reserve(TEN_A_SECOND, 1, T))
                .isEqualTo(SECOND);
    }
}
