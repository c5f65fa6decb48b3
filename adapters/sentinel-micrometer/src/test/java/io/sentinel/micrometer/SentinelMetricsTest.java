package io.sentinel.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.metric.Statistics;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SentinelMetricsTest {

    private final ManualTimeSource time = new ManualTimeSource();
    private final Sentinel sentinel = Sentinel.builder().timeSource(time).build();
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @AfterEach
    void closeEngine() {
        sentinel.close();
    }

    private void call(String... resources) {
        for (String resource : resources) {
            try {
                sentinel.entry(resource).exit();
            } catch (BlockException refused) {
                // The meters count it.
            }
        }
    }

    private void pass(int seconds) {
        time.advance(Duration.ofSeconds(seconds));
    }

    private double value(String name, String... tags) {
        return registry.get(name).tags(tags).meter().measure().iterator().next().getValue();
    }

    private List<String> metered() {
        return registry.find("sentinel.calls.passed").meters().stream()
                .map(meter -> meter.getId().getTag("resource"))
                .toList();
    }

    @Test
    void metersShowTheEnginesTotals() {
        new SentinelMetrics(sentinel).bindTo(registry);
        sentinel.rules().load(FlowRule.rate("a", 3), FlowRule.rate("a", 1).setShadow(true));
        Entry slow = sentinel.asyncEntry(EntryRequest.of("a"));
        Entry open = sentinel.asyncEntry(EntryRequest.of("a"));
        call("a", "a", "a");
        time.advance(Duration.ofMillis(250));
        slow.setError(new IllegalStateException());
        slow.exit();
        pass(1);
        System.gc();

        assertThat(value("sentinel.calls.passed")).isEqualTo(3);
        assertThat(value("sentinel.calls.refused", "kind", "flow")).isEqualTo(2);
        assertThat(value("sentinel.calls.refused", "kind", "degrade")).isZero();
        assertThat(value("sentinel.calls.would.refuse")).isEqualTo(2);
        assertThat(value("sentinel.calls.failed")).isEqualTo(1);
        assertThat(value("sentinel.calls.in.flight")).isEqualTo(1);
        FunctionTimer duration = registry.get("sentinel.calls.duration").functionTimer();
        assertThat(duration.count()).isEqualTo(2);
        assertThat(duration.totalTime(TimeUnit.MILLISECONDS)).isEqualTo(250);
        assertThat(registry.find("sentinel.breakers").meters()).isEmpty();
        open.exit();
    }

    @Test
    void readingsWithinASecondShareOneSum() {
        call("a");
        new SentinelMetrics(sentinel).bindTo(registry);
        assertThat(value("sentinel.calls.failed")).isZero();
        call("a");
        assertThat(value("sentinel.calls.passed")).isEqualTo(1);
        pass(1);
        assertThat(value("sentinel.calls.passed")).isEqualTo(2);
    }

    @Test
    void metersGoWithTheirResourceUnlessARuleNamesIt() {
        sentinel.rules().load(FlowRule.rate("ruled", 5));
        new SentinelMetrics(sentinel).bindTo(registry);
        call("ruled", "passing");
        pass(1);
        assertThat(metered()).containsExactlyInAnyOrder("ruled", "passing");

        pass(120);
        call("new");
        pass(1);

        assertThat(metered()).containsExactlyInAnyOrder("ruled", "new");
        assertThat(value("sentinel.calls.passed", "resource", "ruled")).isEqualTo(1);
        assertThat(registry.getMeters())
                .noneMatch(meter -> "passing".equals(meter.getId().getTag("resource")));
    }

    @Test
    void pastTheBoundResourcesWithRulesComeFirstAndOthersKeepTheirPlace() {
        new SentinelMetrics(sentinel, 2).bindTo(registry);
        call("first", "second");
        pass(1);
        IntStream.range(0, 100).forEach(i -> call("flood" + i));
        pass(1);
        assertThat(metered()).containsExactlyInAnyOrder("first", "second");
        assertThat(value("sentinel.resources.unmetered")).isEqualTo(100);

        sentinel.rules()
                .load(FlowRule.rate("flood7", 5), FlowRule.rate("flood4.", 5).setRegex(true));
        pass(1);

        assertThat(metered()).hasSize(2).contains("flood7").anyMatch(name -> name.matches("flood4."));
    }

    @Test
    void breakersAreCountedByStateWhileTheyHaveARule() {
        sentinel.rules()
                .load(DegradeRule.errorRatio("*", 0.5)
                        .measuredOver(Duration.ofSeconds(1), 1)
                        .openFor(Duration.ofSeconds(5)));
        new SentinelMetrics(sentinel).bindTo(registry);
        try (Entry entry = sentinel.entry("a")) {
            entry.setError(new IllegalStateException());
        }
        pass(1);
        assertThat(value("sentinel.breakers", "state", "open")).isEqualTo(1);
        assertThat(value("sentinel.breakers", "state", "closed")).isZero();

        pass(5);
        try (Entry probe = sentinel.entry("a")) {
            assertThat(value("sentinel.breakers", "state", "half-open")).isEqualTo(1);
        }
        sentinel.rules().load();
        pass(1);
        assertThat(registry.find("sentinel.breakers").meters()).isEmpty();
    }

    @Test
    void aSourceHasAnAgeOnceItDeliversAndIsHealthyUntilItFails() {
        AtomicReference<RuleSource.Sink> sink = new AtomicReference<>();
        sentinel.rules().attach(new RuleSource() {
            @Override
            public RuleOwner owner() {
                return new RuleOwner("store", RuleOwner.Tier.DATA_SOURCE);
            }

            @Override
            public void start(Sink given) {
                sink.set(given);
            }
        });
        new SentinelMetrics(sentinel).bindTo(registry);
        assertThat(value("sentinel.source.healthy", "source", "store")).isZero();
        assertThat(value("sentinel.source.age")).isNaN();

        sink.get().update(RuleType.FLOW, List.of());
        pass(7);
        System.gc();
        assertThat(value("sentinel.source.healthy")).isEqualTo(1);
        assertThat(value("sentinel.source.age")).isEqualTo(7);

        sink.get().failed("down");
        assertThat(value("sentinel.source.healthy")).isZero();
    }

    @Test
    void theInboundAdaptiveLimitHasAGaugeOnlyWhenItIsOn() {
        new SentinelMetrics(sentinel).bindTo(registry);
        assertThat(registry.find("sentinel.adaptive.limit").meters()).isEmpty();

        try (Sentinel adaptive =
                Sentinel.builder().timeSource(time).adaptive(true).build()) {
            MeterRegistry own = new SimpleMeterRegistry();
            new SentinelMetrics(adaptive).bindTo(own);
            for (int i = 0; i < 200; i++) {
                adaptive.call(EntryRequest.of("a").type(EntryType.IN), () -> {
                    time.advance(Duration.ofMillis(10));
                    return null;
                });
            }
            assertThat(own.get("sentinel.adaptive.limit")
                            .tag("resource", Statistics.TOTAL_INBOUND)
                            .gauge()
                            .value())
                    .isPositive()
                    .isEqualTo(adaptive.adaptiveLimits().inbound().orElseThrow().limit());
        }
    }

    @Test
    void onceClosedItAddsNoMeters() {
        try (SentinelMetrics metrics = new SentinelMetrics(sentinel)) {
            metrics.bindTo(registry);
        }
        call("a");
        pass(2);
        assertThat(metered()).isEmpty();
    }

    @Test
    void aNegativeBoundIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new SentinelMetrics(sentinel, -1))
                .withMessageContaining("is -1; use 0 or more");
    }

    @Test
    void countersOutliveACollectionWhenTheGaugeIsDenied() {
        registry.config().meterFilter(MeterFilter.denyNameStartsWith("sentinel.calls.in.flight"));
        new SentinelMetrics(sentinel).bindTo(registry);
        call("a");
        pass(1);
        System.gc();
        call("a", "a");
        pass(1);

        assertThat(value("sentinel.calls.passed", "resource", "a")).isEqualTo(3);
        assertThat(registry.get("sentinel.calls.duration").functionTimer().count())
                .isEqualTo(3);
    }
}
