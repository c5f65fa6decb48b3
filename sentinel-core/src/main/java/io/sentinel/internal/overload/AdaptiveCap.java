package io.sentinel.internal.overload;

import io.sentinel.internal.algorithm.ConcurrencyCap;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.Usage;
import io.sentinel.metric.AdaptiveStatus;

/** The state of an adaptive concurrency rule: the exact cap of its {@code count}, and the limit found below that. */
public final class AdaptiveCap extends KeyState {
    private static final int BYTES = 2048;

    private final Limiter ceiling = new ConcurrencyCap();
    private final AdaptiveLimit limit = AdaptiveLimit.ofResource();

    public Limiter ceiling() {
        return ceiling;
    }

    public AdaptiveLimit limit() {
        return limit;
    }

    /** The found limit's status, with the rule's {@code count} in its place where that is lower or the only one. */
    public AdaptiveStatus status(int count, long now) {
        AdaptiveStatus found = limit.status(now);
        return new AdaptiveStatus(
                found.state(),
                found.state() == AdaptiveStatus.State.OPEN ? count : Math.min(count, found.limit()),
                (int) ceiling.used(now),
                found.usefulConcurrency(),
                found.latency(),
                found.baseline());
    }

    @Override
    public Usage usage(long now) {
        return ceiling.used(now) > 0 ? Usage.IN_USE : Usage.LEARNED;
    }

    @Override
    public int bytes() {
        return BYTES;
    }
}
