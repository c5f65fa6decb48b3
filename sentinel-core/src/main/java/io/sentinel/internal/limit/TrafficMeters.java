package io.sentinel.internal.limit;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters that relate rules need on the resources that they give way to. Immutable. */
final class TrafficMeters {

    static final TrafficMeters NONE = new TrafficMeters();

    /** By resource, then by interval. */
    private final Map<String, Map<Long, TrafficMeter>> meters = new HashMap<>();

    private TrafficMeters() {}

    /** The meters for limits that count in these ways, keeping those that are already running. */
    TrafficMeters with(Stream<Algorithm> algorithms) {
        TrafficMeters next = new TrafficMeters();
        algorithms
                .filter(algorithm -> algorithm.related() != null)
                .forEach(algorithm -> next.meters
                        .computeIfAbsent(algorithm.related(), unused -> new HashMap<>())
                        .computeIfAbsent(
                                algorithm.intervalNanos(),
                                interval -> Objects.requireNonNullElseGet(
                                        readBy(algorithm), () -> new TrafficMeter(interval))));
        return next;
    }

    Collection<TrafficMeter> on(String resource) {
        return meters.getOrDefault(resource, Map.of()).values();
    }

    /** The meter that a relate rule reads; null for any other rule. */
    @Nullable
    TrafficMeter readBy(Algorithm algorithm) {
        return meters.getOrDefault(algorithm.related(), Map.of()).get(algorithm.intervalNanos());
    }
}
