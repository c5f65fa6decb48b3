package io.sentinel.internal.overload;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.stat.StatisticsBounds;
import io.sentinel.metric.Statistics;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** What one limit has learned of each resource, for as many resources as have statistics. Thread-safe. */
final class Endpoints {

    /** What was learned longer ago than this is unlikely to be true still. */
    private static final long REMEMBERED_NANOS = 600 * EngineClock.SECOND;

    private final int capacity;
    private final long horizonNanos;

    /** The one that was called longest ago comes first. */
    private final Map<String, Endpoint> byResource = new LinkedHashMap<>(2, 0.75f, true);

    Endpoints(int capacity, long horizonNanos) {
        this.capacity = capacity;
        this.horizonNanos = horizonNanos;
    }

    /** Each resource asks about once a round, so the lock is not on every call's way. */
    synchronized Endpoint of(String resource, long now) {
        String name = resource.length() > StatisticsBounds.LONGEST_RESOURCE ? Statistics.OVERFLOW : resource;
        Endpoint endpoint = byResource.get(name);
        if (endpoint == null) {
            Iterator<Endpoint> oldest = byResource.values().iterator();
            if (oldest.hasNext()
                    && (now - REMEMBERED_NANOS >= oldest.next().lastCalledAt() || byResource.size() >= capacity)) {
                oldest.remove();
            }
            endpoint = new Endpoint(horizonNanos);
            byResource.put(name, endpoint);
        }
        return endpoint;
    }
}
