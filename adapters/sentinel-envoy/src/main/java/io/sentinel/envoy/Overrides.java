package io.sentinel.envoy;

import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.RateLimit.Unit;
import io.sentinel.Sentinel;
import io.sentinel.rule.RuleOwner;
import io.sentinel.time.TimeSource;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The limits that descriptors bring with them. Each domain, count and unit becomes a rule when it is first seen, under
 * which each list of entries has a count of its own. Thread-safe.
 */
final class Overrides {

    /** Callers choose these limits, so their number is bounded. */
    static final int MAX_IN_USE = 1000;

    private static final System.Logger LOG = System.getLogger("io.sentinel");
    private static final RuleOwner OWNER = new RuleOwner("limits in requests", RuleOwner.Tier.DATA_SOURCE);

    private final Sentinel engine;
    private final TimeSource time;
    private final Map<Limit, Long> lastUsedNanos = new ConcurrentHashMap<>();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    Overrides(Sentinel engine, TimeSource time) {
        this.engine = engine;
        this.time = time;
    }

    /** Empty if the descriptor brings no limit, or one that cannot be applied, which is logged once. */
    Optional<Descriptors.Found> find(Descriptors domain, RateLimitDescriptor descriptor) {
        if (!descriptor.hasLimit()) {
            return Optional.empty();
        }
        Unit unit = Unit.forNumber(descriptor.getLimit().getUnitValue());
        if (unit == null || !Limit.UNITS.containsKey(unit)) {
            return ignored("its unit is not second, minute, hour or day");
        }
        long count = Integer.toUnsignedLong(descriptor.getLimit().getRequestsPerUnit());
        String label = domain.resource + "/*";
        Limit limit = new Limit(label + count + "/" + unit, count, unit, true, false, "", Set.of());
        if (lastUsedNanos.replace(limit, time.nanoTime()) == null && !add(limit)) {
            return ignored(MAX_IN_USE + " different ones are in use");
        }
        String entries = descriptor.getEntriesList().stream()
                .map(entry -> Descriptors.escaped(entry.getKey()) + "=" + Descriptors.escaped(entry.getValue()))
                .collect(Collectors.joining("/", "/", ""));
        return Optional.of(new Descriptors.Found(limit, entries, label));
    }

    /** The rule is in force before any other thread can find the limit. */
    private synchronized boolean add(Limit limit) {
        if (!lastUsedNanos.containsKey(limit)) {
            if (lastUsedNanos.size() >= MAX_IN_USE) {
                return false;
            }
            load(limit);
            lastUsedNanos.put(limit, time.nanoTime());
        }
        return true;
    }

    /** Drops the limits that nobody has used for a whole window, as they hold no usage. */
    synchronized void forgetIdle() {
        long now = time.nanoTime();
        int before = lastUsedNanos.size();
        lastUsedNanos.forEach((limit, used) -> {
            if (now - used > limit.interval().plusMinutes(1).toNanos()) {
                lastUsedNanos.remove(limit, used);
            }
        });
        if (lastUsedNanos.size() < before) {
            load(null);
        }
    }

    private void load(@Nullable Limit added) {
        engine.rules()
                .load(
                        OWNER,
                        Stream.concat(lastUsedNanos.keySet().stream(), Stream.ofNullable(added))
                                .map(Limit::rule)
                                .toList());
    }

    private Optional<Descriptors.Found> ignored(String reason) {
        if (logged.add(reason)) {
            LOG.log(Level.WARNING, "The limit in a request is ignored, as " + reason + "; that of the files applies");
        }
        return Optional.empty();
    }
}
