package io.sentinel.internal.algorithm;

import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.keys.Debts;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Outcome;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parking, which otherwise starts only when threads collide. */
class ConcurrencyCapTest {

    private static final Limit TWENTY = Limit.concurrency(20);

    private final ConcurrencyCap cap = new ConcurrencyCap();

    private long admitted(Limit limit, int weight) {
        return IntStream.range(0, 50)
                .filter(i -> cap.reserve(limit, weight, T) == 0)
                .count();
    }

    private void parkEveryPlace() {
        assertThat(admitted(TWENTY, 1)).isEqualTo(20);
        cap.start(TWENTY.capacity());
        for (int i = 0; i < 20; i++) {
            cap.complete(at(T), Outcome.SUCCESS, T);
        }
    }

    @ParameterizedTest
    @CsvSource({"20,1,20", "20,5,16", "3,1,3", "30,1,30"})
    void parkedPlacesAdmitNeitherMoreNorFewer(int limit, int weight, int expected) {
        parkEveryPlace();

        assertThat(admitted(Limit.concurrency(limit), weight)).isEqualTo(expected);
        assertThat(cap.used(T)).isEqualTo(expected);
    }

    @Test
    void aChargeTakesFromTheParkedPlacesToo() {
        parkEveryPlace();

        cap.charge(TWENTY, 1, T);

        assertThat(admitted(TWENTY, 1)).isEqualTo(19);
    }

    @Test
    void parkingCostsMemoryAndLastsWhileItsPlacesAreEnough() {
        int plain = cap.bytes();
        parkEveryPlace();

        assertThat(cap.reserve(TWENTY, 1, T)).isZero();
        assertThat(cap.bytes()).isEqualTo(plain + StripedPermits.BYTES);

        assertThat(cap.usage(T)).isEqualTo(Usage.IN_USE);
        assertThat(cap.bytes()).isEqualTo(plain);

        cap.cancel(at(T));
        assertThat(cap.usage(T)).isEqualTo(Usage.IDLE);
    }

    @Test
    void aDebtIsAnotherKeys() {
        assertThat(cap.owing(Debts.of(20, T + SECOND)).reserve(TWENTY, 1, T)).isZero();
    }
}
