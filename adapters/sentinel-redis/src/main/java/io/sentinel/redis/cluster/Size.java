package io.sentinel.redis.cluster;

import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.spi.PermitStore;
import java.util.concurrent.TimeUnit;

/**
 * A shared limit in the terms of its script.
 *
 * @param capacity the permits or places that can be out together
 * @param windowMicros the time in which a window's capacity, or a bucket's count, is earned
 */
record Size(Script script, long capacity, long windowMicros, long count) {

    /** Lua counts in doubles, which are exact below 2^53. */
    static final double LARGEST = 1e15;

    static Size of(PermitStore.SharedLimit limit) {
        double count = Math.min(LARGEST, limit.count());
        if (limit.rule() instanceof FlowRule flow) {
            if (flow.grade() == FlowRule.Grade.CONCURRENCY) {
                return places(count);
            }
            // As in the engine, a fractional count is rounded up and its window stretched to match.
            double whole = Math.ceil(count);
            return new Size(
                    Script.WINDOW,
                    (long) whole,
                    (long) Math.min(LARGEST, Math.ceil(flow.getIntervalSec() * 1e6 * whole / count)),
                    0);
        }
        ParamFlowRule param = (ParamFlowRule) limit.rule();
        if (param.getGrade() == RuleConstant.FLOW_GRADE_THREAD) {
            return places(count);
        }
        long whole = (long) count;
        return new Size(
                Script.BUCKET,
                whole == 0 ? 0 : whole + param.getBurstCount(),
                param.getDurationInSec() * 1_000_000,
                whole);
    }

    long windowNanos() {
        return TimeUnit.MICROSECONDS.toNanos(windowMicros);
    }

    /** The longest that a key outlives its last use: one window, or the time that an empty bucket takes to fill. */
    long longestLifeMicros() {
        return script == Script.BUCKET
                ? (long) Math.min(LARGEST, (double) windowMicros * capacity / count)
                : windowMicros;
    }

    private static Size places(double count) {
        return new Size(Script.PLACES, (long) count, 0, 0);
    }
}
