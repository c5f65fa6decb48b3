package io.sentinel.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sentinel.Outbound;
import io.sentinel.metric.OutboundStatus;
import io.sentinel.metric.OutboundStatus.Service;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The meters of the protection between services. They read a snapshot, so a scrape takes no lock that calls need. */
final class OutboundMeters {

    private final Outbound outbound;
    private final MeterRegistry registry;
    private final int maxServices;
    private volatile Map<String, Service> services = Map.of();
    private volatile long expiredDeadlines;
    private boolean countsDeadlines;

    OutboundMeters(Outbound outbound, MeterRegistry registry, int maxServices) {
        this.outbound = outbound;
        this.registry = registry;
        this.maxServices = maxServices;
    }

    /** Takes a new snapshot, and returns the services that are to have meters. */
    Stream<String> update() {
        OutboundStatus status = outbound.status();
        services = status.services().stream()
                .limit(maxServices)
                .collect(Collectors.toMap(Service::name, Function.identity(), (first, second) -> first));
        expiredDeadlines = status.expiredDeadlines();
        if (!countsDeadlines && (outbound.settings().deadlines() || expiredDeadlines > 0)) {
            countsDeadlines = true;
            FunctionCounter.builder("sentinel.deadlines.expired", this, meters -> meters.expiredDeadlines)
                    .description("Calls that were refused or cut short because their request had no time left")
                    .register(registry);
        }
        return services.keySet().stream();
    }

    List<Meter> register(String service) {
        return List.of(
                counter("sentinel.outbound.ejections", "Instances that were set aside", service, Service::ejections),
                counter("sentinel.outbound.retries", "Retries that were allowed", service, Service::retries),
                counter(
                        "sentinel.outbound.retries.denied",
                        "Retries that were not made because the budget was spent",
                        service,
                        Service::retriesDenied),
                counter(
                        "sentinel.outbound.throttled",
                        "Calls that were refused locally because the service was shedding",
                        service,
                        Service::throttled),
                Gauge.builder("sentinel.outbound.ejected", () -> read(service, OutboundMeters::ejected))
                        .description("Instances that are set aside now")
                        .tag("service", service)
                        .register(registry));
    }

    private Meter counter(String name, String description, String service, ToLongFunction<Service> value) {
        return FunctionCounter.builder(name, this, meters -> meters.read(service, value))
                .description(description)
                .tag("service", service)
                .register(registry);
    }

    private double read(String name, ToLongFunction<Service> value) {
        Service service = services.get(name);
        return service == null ? 0 : (double) value.applyAsLong(service);
    }

    private static long ejected(Service service) {
        return service.instances().stream()
                .filter(instance -> instance.state().isEjected())
                .count();
    }
}
