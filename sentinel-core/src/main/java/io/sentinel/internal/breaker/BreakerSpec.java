package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.engine.Coverage;
import io.sentinel.internal.engine.Spec;
import io.sentinel.rule.DegradeRule;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A degrade rule: what it calls bad, and how much of that opens the breaker.
 *
 * @param rule the bean, only to hand it back
 * @param tolerated the ratio or the number of bad calls that does not open the breaker yet
 * @param slowNanos from this age on a call is slow; 0 unless the rule is about slow calls
 * @param intervalNanos the window that the rule asks for
 */
record BreakerSpec(
        DegradeRule rule,
        Coverage coverage,
        DegradeRule.Grade grade,
        double tolerated,
        long slowNanos,
        long intervalNanos,
        int minimumCalls,
        long openNanos,
        int probes)
        implements Spec {

    /** A probe is never given less time than this before another joins it. */
    private static final long SHORTEST_PATIENCE_NANOS = 5 * EngineClock.SECOND;

    static BreakerSpec of(DegradeRule rule) {
        boolean judgesTime = rule.grade() == DegradeRule.Grade.SLOW_RATIO;
        // Times are compared in the rule's whole milliseconds: 50.9 is not above 50.
        long slowMillis = judgesTime ? Math.min(Integer.MAX_VALUE, Math.round(rule.getCount())) + 1 : 0;
        return new BreakerSpec(
                rule,
                Coverage.of(rule),
                rule.grade(),
                judgesTime ? rule.getSlowRatioThreshold() : rule.getCount(),
                slowMillis * EngineClock.MILLISECOND,
                rule.getStatIntervalMs() * EngineClock.MILLISECOND,
                rule.getMinRequestAmount(),
                rule.getTimeWindow() * EngineClock.SECOND,
                rule.getProbes());
    }

    @Override
    public Object identity() {
        return List.of(coverage, grade, intervalNanos);
    }

    /** When a call turns slow, the fast ones that began with it must still be in the window to outweigh it. */
    long windowNanos() {
        return Math.max(intervalNanos, slowNanos + Math.min(slowNanos, intervalNanos));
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
            return bad > tolerated ? OptionalDouble.of((double) bad) : OptionalDouble.empty();
        }
        return isTooHighARatio(bad, calls) ? OptionalDouble.of(bad / (double) calls) : OptionalDouble.empty();
    }

    /** Whether this many bad probes open the breaker again, whatever the others will bring. */
    boolean failsTrial(int badProbes) {
        return grade == DegradeRule.Grade.ERROR_COUNT ? badProbes > 0 : isTooHighARatio(badProbes, probes);
    }

    /** A ratio of 1.0 cannot be exceeded, so reaching it is enough. */
    private boolean isTooHighARatio(long bad, long calls) {
        return bad > 0 && (bad >= calls || bad / (double) calls > tolerated);
    }
}
