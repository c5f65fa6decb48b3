package io.sentinel.micrometer;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.Statistics;
import io.sentinel.spi.CircuitBreaker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the meters of one registry in step with what the engine has. Only one thread at a time updates it. */
final class Binding {

    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final Sentinel sentinel;
    private final MeterRegistry registry;
    private final Selection selection;
    /** What the resources' meters read. They hold it weakly, and a {@code MeterFilter} may deny any of them. */
    private final Map<String, ResourceMeters> readings = new HashMap<>();

    private final Family resources;
    private final Family breakers;
    private final Family adaptiveLimits;
    private final Family sources;
    private final OutboundMeters outbound;
    private final Family services;
    private final Runnable stopUpdates;

    Binding(Sentinel sentinel, MeterRegistry registry, int maxResources) {
        this.sentinel = sentinel;
        this.registry = registry;
        this.selection = new Selection(sentinel.rules(), maxResources);
        this.resources = new Family(this::resourceMeters);
        this.breakers = new Family(this::breakerMeters);
        this.adaptiveLimits = new Family(this::adaptiveMeters);
        this.sources = new Family(this::sourceMeters);
        this.outbound = new OutboundMeters(sentinel.outbound(), registry, maxResources);
        this.services = new Family(outbound::register);
        Gauge.builder("sentinel.resources.unmetered", selection::leftOut)
                .description("Resources that have no meters, because too many others do")
                .register(registry);
        sentinel.extensions().addListener(selection);
        update();
        this.stopUpdates = sentinel.extensions().addPeriodicTask(PERIOD, this::update);
    }

    private void update() {
        Set<String> chosen = selection.choose(sentinel.statistics().names());
        resources.follow(chosen.stream());
        readings.keySet().retainAll(chosen);
        breakers.follow(chosen.stream().filter(name -> !sentinel.breakers(name).isEmpty()));
        adaptiveLimits.follow(Stream.concat(Stream.of(Statistics.TOTAL_INBOUND), chosen.stream())
                .filter(name -> adaptiveStatusOf(name).isPresent()));
        services.follow(outbound.update());
        sources.follow(
                sentinel.rules().sources().stream().map(source -> source.owner().name()));
    }

    private List<Meter> resourceMeters(String resource) {
        return readings.computeIfAbsent(resource, name -> new ResourceMeters(sentinel, name))
                .register(registry);
    }

    private List<Meter> breakerMeters(String resource) {
        return Stream.of(CircuitBreaker.State.values())
                .<Meter>map(state -> Gauge.builder(
                                "sentinel.breakers",
                                () -> sentinel.breakers(resource).stream()
                                        .filter(breaker -> breaker.currentState() == state)
                                        .count())
                        .description("The resource's circuit breakers that are in this state")
                        .tag("resource", resource)
                        .tag("state", state.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .register(registry))
                .toList();
    }

    private List<Meter> adaptiveMeters(String resource) {
        Supplier<Number> limit = () -> adaptiveStatusOf(resource)
                .map(status -> (double) status.limit())
                .orElse(Double.NaN);
        return List.of(Gauge.builder("sentinel.adaptive.limit", limit)
                .description("The calls that an adaptive limit lets be in flight at once")
                .tag("resource", resource)
                .register(registry));
    }

    private Optional<AdaptiveStatus> adaptiveStatusOf(String resource) {
        return resource.equals(Statistics.TOTAL_INBOUND)
                ? sentinel.adaptiveLimits().inbound()
                : sentinel.adaptiveLimits().of(resource);
    }

    private List<Meter> sourceMeters(String name) {
        return List.of(
                Gauge.builder("sentinel.source.healthy", () -> isHealthy(name) ? 1 : 0)
                        .description("1 if the rule source has delivered rules and has had no problem since, else 0")
                        .tag("source", name)
                        .register(registry),
                TimeGauge.builder("sentinel.source.age", () -> ageMillis(name), TimeUnit.MILLISECONDS)
                        .description("Time since the rule source last delivered rules")
                        .tag("source", name)
                        .strongReference(true)
                        .register(registry));
    }

    private boolean isHealthy(String source) {
        return statusOf(source)
                .filter(status -> status.updatedAt() != null && status.problem() == null)
                .isPresent();
    }

    private double ageMillis(String source) {
        return statusOf(source)
                .map(Rules.SourceStatus::updatedAt)
                .map(then ->
                        (double) Duration.between(then, sentinel.wallTime()).toMillis())
                .orElse(Double.NaN);
    }

    private Optional<Rules.SourceStatus> statusOf(String source) {
        return sentinel.rules().sources().stream()
                .filter(status -> status.owner().name().equals(source))
                .findFirst();
    }

    void close() {
        stopUpdates.run();
        sentinel.extensions().removeListener(selection);
    }

    /** The same meters for each of a changing set of names. */
    private final class Family {
        private final Function<String, List<Meter>> register;
        private final Map<String, List<Meter>> byName = new HashMap<>();

        Family(Function<String, List<Meter>> register) {
            this.register = register;
        }

        void follow(Stream<String> names) {
            Set<String> wanted = names.collect(Collectors.toSet());
            byName.forEach((name, meters) -> {
                if (!wanted.contains(name)) {
                    meters.forEach(registry::remove);
                }
            });
            byName.keySet().retainAll(wanted);
            wanted.forEach(name -> byName.computeIfAbsent(name, register));
        }
    }
}
