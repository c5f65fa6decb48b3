package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitTest {

    @Test
    void aFractionalRateIsWholeCallsInALongerWindow() {
        assertThat(Limit.rate(0.5, SECOND)).isEqualTo(new Limit(0.5, SECOND, 1, 2 * SECOND, 0));
        assertThat(Limit.rate(2.5, SECOND)).isEqualTo(new Limit(2.5, SECOND, 3, 1200 * MS, 0));
    }

    @Test
    void aShareOfARateIsExactAndHasItsPartOfTheBurst() {
        assertThat(Limit.bucket(10, SECOND, 8).waitingUpTo(MS).dividedBy(4))
                .isEqualTo(new Limit(2.5, SECOND, 3 + 2, 1200 * MS, MS));
    }

    @ParameterizedTest
    @CsvSource({"10,4,2", "2,4,1", "0,4,0"})
    void aShareOfPlacesRoundsDownButNotToNone(int places, int parts, int share) {
        assertThat(Limit.concurrency(places).dividedBy(parts)).isEqualTo(Limit.concurrency(share));
    }
}
