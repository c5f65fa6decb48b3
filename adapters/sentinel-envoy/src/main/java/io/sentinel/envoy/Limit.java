package io.sentinel.envoy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.RateLimit.Unit;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * One limit, from a file or from a request.
 *
 * @param resource the domain and the path to the limit, such as {@code shop/tier=free/user}; what the engine calls it
 * @param perValue whether the path has a key that takes any value, or any with a prefix; each then has its own count
 * @param name what other limits call this one in their {@code replaces}; may be empty
 */
record Limit(
        String resource, double count, Unit unit, boolean perValue, boolean shadow, String name, Set<String> replaces) {

    static final Map<Unit, Duration> UNITS = Map.of(
            Unit.SECOND,
            Duration.ofSeconds(1),
            Unit.MINUTE,
            Duration.ofMinutes(1),
            Unit.HOUR,
            Duration.ofHours(1),
            Unit.DAY,
            Duration.ofDays(1));

    /** Counts nothing, but still takes the place of the limits that it names. */
    static Limit unlimited(String resource, String name, Set<String> replaces) {
        return new Limit(resource, Double.POSITIVE_INFINITY, Unit.SECOND, false, false, name, replaces);
    }

    boolean isUnlimited() {
        return Double.isInfinite(count);
    }

    Duration interval() {
        return Objects.requireNonNull(UNITS.get(unit));
    }

    /** In cluster mode, which without a permit store is a local rule. */
    FlowRule rule() {
        FlowRule rule = FlowRule.rate(resource, count, interval())
                .setShadow(shadow)
                .setClusterMode(true)
                .setClusterConfig(ClusterFlowConfig.total());
        return perValue ? rule.forEachOtherOrigin() : rule;
    }
}
