package io.sentinel.internal.limit;

import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static io.sentinel.internal.algorithm.Limiter.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.FakeCall;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import org.junit.jupiter.api.Test;

class TrafficMeterTest {

    private static final Limit FIVE = Limit.rate(5, SECOND);

    @Test
    void aFollowerAdmitsWhatWouldFitBesideTheMeasuredTraffic() {
        TrafficMeter meter = new TrafficMeter(SECOND);
        Limiter follower = meter.follower();
        FakeCall call = new FakeCall(3, T, false);
        assertThat(follower.reserve(FIVE, 9, T)).as("before any traffic").isZero();

        Permit permit = meter.reserve(call);
        assertThat(follower.reserve(FIVE, 2, T)).isZero();
        assertThat(follower.reserve(FIVE, 3, T)).isEqualTo(REFUSED);
        assertThat(meter.passed()).isEqualTo(3);

        permit.cancel(call);
        assertThat(follower.used(T)).isZero();
        assertThat(meter.passed()).isZero();
        assertThat(follower.usage(T)).isEqualTo(Usage.IDLE);
    }

    @Test
    void withNoIntervalItMeasuresTheCallsInFlight() {
        TrafficMeter meter = new TrafficMeter(0);
        Permit permit = meter.reserve(at(T));
        assertThat(meter.follower().used(T + 60 * SECOND)).isOne();

        permit.complete(at(T), Outcome.SUCCESS, T);

        assertThat(meter.follower().used(T)).isZero();
    }
}
