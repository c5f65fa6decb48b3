package io.sentinel.internal.limit;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.algorithm.ConcurrencyCap;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.algorithm.Pacer;
import io.sentinel.internal.algorithm.SlidingWindow;
import io.sentinel.internal.algorithm.TokenBucket;
import io.sentinel.internal.algorithm.WarmUp;
import io.sentinel.rule.RuleConstant;
import org.jspecify.annotations.Nullable;

/**
 * How a limit counts.
 *
 * @param intervalSeconds the time that the threshold is for; a concurrency limit only carries it in its name
 * @param warmUpSeconds 0 if the rate does not warm up
 * @param related the resource whose traffic is measured in place of the rule's own, or null
 */
record Algorithm(
        Kind kind,
        long intervalSeconds,
        int warmUpSeconds,
        @Nullable String related) {

    enum Kind {
        CONCURRENCY,
        /** Concurrency below a limit that overload protection finds, with a guard of its own. */
        ADAPTIVE_CONCURRENCY,
        SLIDING_WINDOW,
        TOKEN_BUCKET,
        QUEUE
    }

    boolean isRate() {
        return kind != Kind.CONCURRENCY && kind != Kind.ADAPTIVE_CONCURRENCY;
    }

    boolean queues() {
        return kind == Kind.QUEUE;
    }

    /** Whether a permit store can count this way. If not, a rule in cluster mode gets this instance's share. */
    boolean isShareable() {
        return !queues() && warmUpSeconds == 0 && related == null;
    }

    /** 0 for a concurrency limit. */
    long intervalNanos() {
        return isRate() ? intervalSeconds * EngineClock.SECOND : 0;
    }

    /** The grade and the interval, as the name of a shared counter has them. */
    String sharedName() {
        return (isRate() ? RuleConstant.FLOW_GRADE_QPS : RuleConstant.FLOW_GRADE_THREAD) + ":" + intervalSeconds;
    }

    /** {@code measured} is the traffic of the related resource, or null to count the rule's own. */
    Limiter newLimiter(@Nullable TrafficMeter measured, int coldFactor) {
        Limiter limiter = measured != null && !queues()
                ? measured.follower()
                : switch (kind) {
                    case CONCURRENCY, ADAPTIVE_CONCURRENCY -> new ConcurrencyCap();
                    case SLIDING_WINDOW -> new SlidingWindow();
                    case TOKEN_BUCKET -> new TokenBucket();
                    case QUEUE -> new Pacer();
                };
        return warmUpSeconds == 0
                ? limiter
                : new WarmUp(
                        limiter,
                        warmUpSeconds * EngineClock.SECOND,
                        coldFactor,
                        measured == null ? null : measured::passed);
    }
}
