package io.sentinel.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.metric.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** The meters of one resource. All that are read within one second of the clock share one sum of its counters. */
final class ResourceMeters {

    private final Sentinel sentinel;
    private final String resource;
    private volatile Reading latest = new Reading(Long.MIN_VALUE, Totals.ZERO);

    ResourceMeters(Sentinel sentinel, String resource) {
        this.sentinel = sentinel;
        this.resource = resource;
    }

    /**
     * Every kind of refusal has its counter from the start, because a rate cannot see the first step of a series that
     * begins above zero. Function meters hold this object weakly, so the caller must keep it.
     */
    List<Meter> register(MeterRegistry registry) {
        Tags tags = Tags.of("resource", resource);
        List<FunctionCounter.Builder<ResourceMeters>> counters = new ArrayList<>(List.of(
                counter(
                        "passed",
                        "Calls that were admitted",
                        totals -> totals.counts().passed()),
                counter(
                        "failed",
                        "Admitted calls that failed",
                        totals -> totals.counts().failed()),
                counter("would.refuse", "Admitted calls that a shadow rule would have refused", Totals::wouldRefuse)));
        for (BlockException.Kind kind : BlockException.Kind.values()) {
            counters.add(counter(
                            "refused",
                            "Calls that were refused, by the kind of rule",
                            totals -> totals.refusedByKind().getOrDefault(kind, 0L))
                    .tag("kind", kind.key()));
        }
        List<Meter> meters = new ArrayList<>();
        counters.forEach(counter -> meters.add(counter.tags(tags).register(registry)));
        meters.add(Gauge.builder("sentinel.calls.in.flight", () -> totals().inFlight())
                .description("Calls that were admitted and have not ended")
                .tags(tags)
                .register(registry));
        meters.add(FunctionTimer.builder(
                        "sentinel.calls.duration",
                        this,
                        self -> self.totals().counts().timedCalls(),
                        self -> self.totals().counts().latencyMicros(),
                        TimeUnit.MICROSECONDS)
                .description("Time from the admission of a call to its end")
                .tags(tags)
                .register(registry));
        return meters;
    }

    private FunctionCounter.Builder<ResourceMeters> counter(
            String name, String description, ToDoubleFunction<Totals> value) {
        return FunctionCounter.builder("sentinel.calls." + name, this, self -> value.applyAsDouble(self.totals()))
                .description(description);
    }

    private Totals totals() {
        long second = sentinel.wallTime().getEpochSecond();
        Reading reading = latest;
        if (reading.second() != second) {
            reading = new Reading(second, sentinel.statistics().totals(resource));
            latest = reading;
        }
        return reading.totals();
    }

    private record Reading(long second, Totals totals) {}
}
