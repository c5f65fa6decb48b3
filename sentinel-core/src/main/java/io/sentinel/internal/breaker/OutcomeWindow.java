package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Counts the good and bad calls of a sliding window, and remembers the latest run of bad ones. Thread-safe.
 *
 * <p><b>Error bound.</b> The window moves in 20 steps. It never holds a call that is older than its length, and holds
 * every call that is younger than 95% of that.
 */
final class OutcomeWindow {
    static final int BYTES = 512;

    private static final int BUCKETS = 20;

    /** A run of bad calls meets the minimum if it happened within this time. */
    private static final long RUN_NANOS = 60 * EngineClock.SECOND;

    private final long bucketNanos;

    /** Only ever grows, so that a good call can be counted without the lock. */
    private final LongAdder calls = new LongAdder();

    // Guarded by this. The arrays hold the two totals as they were when each bucket began.
    private final long[] callsBefore = new long[BUCKETS];
    private final long[] badBefore = new long[BUCKETS];
    private long bad;
    private long bucket;
    private long emptyAt;

    /** When each of the latest calls ended, as far back as they were all bad; null after a good call. */
    private @Nullable Deque<Long> run;

    /** Until this time a good call can neither move the window nor open the breaker. */
    private volatile long uneventfulUntil;

    OutcomeWindow(long lengthNanos) {
        this.bucketNanos = lengthNanos / BUCKETS;
    }

    boolean hasLength(long lengthNanos) {
        return bucketNanos == lengthNanos / BUCKETS;
    }

    /** Counts a good call if that can change nothing else, and says whether it did. */
    boolean addIfUneventful(long now) {
        if (now >= uneventfulUntil) {
            return false;
        }
        calls.increment();
        return true;
    }

    /** Makes the next call go through {@link #add}, as it must after the thresholds have changed. */
    void reconsider() {
        uneventfulUntil = 0;
    }

    /** Counts a call. {@code minimum} is the number of calls that the rule wants to see before it judges. */
    synchronized Counts add(boolean isBad, long now, int minimum) {
        slideTo(now / bucketNanos);
        calls.increment();
        bad += isBad ? 1 : 0;
        run = isBad ? extended(run, now, minimum) : null;
        emptyAt = Math.max(emptyAt, now + Math.max(BUCKETS * bucketNanos, isBad ? RUN_NANOS : 0));

        int oldest = (int) ((bucket + 1) % BUCKETS);
        long allInWindow = calls.sum() - callsBefore[oldest];
        long badInWindow = bad - badBefore[oldest];
        boolean eventful = run != null || (badInWindow > 0 && allInWindow < minimum);
        uneventfulUntil = eventful ? 0 : (bucket + 1) * bucketNanos;
        return new Counts(allInWindow, badInWindow, allInWindow >= minimum || (run != null && run.size() >= minimum));
    }

    private void slideTo(long target) {
        for (long next = Math.max(bucket + 1, target - BUCKETS + 1); next <= target; next++) {
            callsBefore[(int) (next % BUCKETS)] = calls.sum();
            badBefore[(int) (next % BUCKETS)] = bad;
        }
        bucket = Math.max(bucket, target);
    }

    private static Deque<Long> extended(@Nullable Deque<Long> run, long now, int minimum) {
        Deque<Long> times = run == null ? new ArrayDeque<>(1) : run;
        times.addLast(now);
        while (times.size() > minimum || times.getFirst() <= now - RUN_NANOS) {
            times.removeFirst();
        }
        return times;
    }

    /** Whether nothing that was counted can matter any more. */
    synchronized boolean isEmpty(long now) {
        return now >= emptyAt;
    }

    /**
     * What the window holds.
     *
     * @param meetsMinimum whether it holds the minimum, or that many of the latest calls were all bad
     */
    record Counts(long calls, long bad, boolean meetsMinimum) {}
}
