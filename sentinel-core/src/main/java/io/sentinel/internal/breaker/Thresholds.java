package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import io.sentinel.rule.DegradeRule;
import java.util.OptionalDouble;

/** What a degrade rule calls bad, and how much of it opens the breaker. Immutable. */
public final class Thresholds {
    /** A probe is never given less time than this before another joins it. */
    private static final long SHORTEST_PATIENCE_NANOS = 5 * EngineClock.SECOND;

    final DegradeRule rule;
    final long openNanos;
    final long windowNanos;

    /** From this age on a call is slow. Times are compared in the rule's whole milliseconds: 50.9 is not above 50. */
    final long slowNanos;

    private final DegradeRule.Grade grade;

    public Thresholds(DegradeRule rule) {
        this.rule = rule;
        this.grade = rule.grade();
        this.openNanos = rule.getTimeWindow() * EngineClock.SECOND;
        this.slowNanos = judgesTime()
                ? (Math.min(Integer.MAX_VALUE, Math.round(rule.getCount())) + 1) * EngineClock.MILLISECOND
                : 0;
        long intervalNanos = rule.getStatIntervalMs() * EngineClock.MILLISECOND;
        // When a call turns slow, the fast ones that began with it must still be there to outweigh it.
        this.windowNanos = Math.max(intervalNanos, slowNanos + Math.min(slowNanos, intervalNanos));
    }

    boolean judgesTime() {
        return grade == DegradeRule.Grade.SLOW_RATIO;
    }

    /** How long probes may run before further ones are let through. */
    long patienceNanos() {
        return Math.max(SHORTEST_PATIENCE_NANOS, Math.max(openNanos, slowNanos));
    }

    /** The ratio or count, if it opens a closed breaker. */
    OptionalDouble exceededBy(long bad, long calls) {
        if (grade == DegradeRule.Grade.ERROR_COUNT) {
            return bad > rule.getCount() ? OptionalDouble.of((double) bad) : OptionalDouble.empty();
        }
        return isTooHighARatio(bad, calls) ? OptionalDouble.of(bad / (double) calls) : OptionalDouble.empty();
    }

    /** Whether this many bad probes open the breaker again, whatever the others will bring. */
    boolean failsTrial(int badProbes) {
        return grade == DegradeRule.Grade.ERROR_COUNT ? badProbes > 0 : isTooHighARatio(badProbes, rule.getProbes());
    }

    /** A ratio of 1.0 cannot be exceeded, so reaching it is enough. */
    private boolean isTooHighARatio(long bad, long calls) {
        double tolerated = judgesTime() ? rule.getSlowRatioThreshold() : rule.getCount();
        return bad > 0 && (bad >= calls || bad / (double) calls > tolerated);
    }
}
