package io.sentinel.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class OutboundMetersTest {

    private final ManualTimeSource time = new ManualTimeSource();
    private final MeterRegistry registry = new SimpleMeterRegistry();

    private double ofStock(String name) {
        return registry.get(name)
                .tag("service", "stock")
                .meter()
                .measure()
                .iterator()
                .next()
                .getValue();
    }

    @Test
    void ejectionsRetriesSpentBudgetsAndExpiredDeadlinesAreMeters() {
        OutboundSettings settings = OutboundSettings.builder().all(true).build();
        try (Sentinel sentinel =
                Sentinel.builder().timeSource(time).outbound(settings).build()) {
            new SentinelMetrics(sentinel).bindTo(registry);
            for (int i = 0; i < 105; i++) {
                RemoteCall call = sentinel.outbound().call("stock", "r", null, true);
                call.eligible(List.of("good", "bad"), Function.identity());
                call.begin("good").end(AttemptResult.SUCCESS);
                call.begin("bad").end(AttemptResult.FAILURE);
            }
            for (int i = 0; i < 25; i++) {
                sentinel.outbound().call("stock", "r", null, true).allowRetry();
            }
            assertThat(sentinel.admit(EntryRequest.of("late").type(EntryType.IN).timeout(Duration.ZERO)))
                    .isCompletedExceptionally();
            time.advance(Duration.ofSeconds(1));

            assertThat(ofStock("sentinel.outbound.ejections")).isEqualTo(1);
            assertThat(ofStock("sentinel.outbound.ejected")).isEqualTo(1);
            assertThat(ofStock("sentinel.outbound.retries")).isEqualTo(20);
            assertThat(ofStock("sentinel.outbound.retries.denied")).isEqualTo(5);
            assertThat(ofStock("sentinel.outbound.throttled")).isZero();
            assertThat(registry.get("sentinel.deadlines.expired")
                            .functionCounter()
                            .count())
                    .isEqualTo(1);
        }
    }

    @Test
    void withAutopilotOffThereAreNone() {
        try (Sentinel sentinel = Sentinel.builder().timeSource(time).build()) {
            new SentinelMetrics(sentinel).bindTo(registry);

            assertThat(registry.getMeters())
                    .isNotEmpty()
                    .noneMatch(meter -> meter.getId().getName().matches(".*(outbound|deadlines).*"));
        }
    }
}
