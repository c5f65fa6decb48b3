package io.sentinel.internal.system;

import io.sentinel.internal.EngineClock;
import io.sentinel.spi.Priority;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Holds CPU usage at a threshold by admitting calls at an even rate, which each sample corrects.
 *
 * <p>Usage is about proportional to the calls admitted, so 500 a second at 0.9 make 444 a second for 0.8. The rate
 * moves only part of the way, as a sample is noisy. A saturated CPU hides how far off it is, so then the rate is halved.
 * It is never below one call a second nor a hundredth of those offered, in case something else is using the CPU.
 */
final class CpuThrottle {

    private static final double SATURATED = 0.98;
    private static final double DAMPING = 0.7;
    private static final double LEAST_SHARE = 0.01;
    private static final long BURST_NANOS = 50 * EngineClock.MILLISECOND;

    private final LongAdder admitted = new LongAdder();
    private final LongAdder refused = new LongAdder();

    /** When the calls admitted so far will have been paid for. */
    private final AtomicLong paidUntil = new AtomicLong();

    /** The time between calls; 0 while there is no limit. */
    private volatile long spacingNanos;

    private long sampledAt;

    /** Each higher class may run further ahead of the pace, and so gets the calls that the lower ones would have. */
    boolean admits(Priority priority, long now) {
        long spacing = spacingNanos;
        int bursts = priority == Priority.CRITICAL ? 4 : priority == Priority.NORMAL ? 2 : 1;
        while (spacing > 0) {
            long until = paidUntil.get();
            if (until - now >= bursts * Math.max(BURST_NANOS, spacing)) {
                refused.increment();
                return false;
            }
            if (paidUntil.compareAndSet(until, Math.max(until, now) + spacing)) {
                break;
            }
        }
        admitted.increment();
        return true;
    }

    /** Takes in the usage since the last time, which lifts the limit if it is unknown. One thread at a time calls it. */
    void adjust(double usage, double highest, long now) {
        double seconds = sampledAt == 0 ? 1 : Math.max(1, now - sampledAt) / (double) EngineClock.SECOND;
        double passing = admitted.sumThenReset() / seconds;
        double refusing = refused.sumThenReset() / seconds;
        boolean known = usage >= 0;
        sampledAt = known ? now : 0;
        if (!known || (usage <= highest && refusing == 0) || passing + refusing == 0) {
            spacingNanos = 0;
            return;
        }
        double factor = usage > Math.max(SATURATED, highest)
                ? Math.min(0.5, highest)
                : Math.min(2, Math.pow(highest / Math.max(0.001, usage), DAMPING));
        // Below the threshold, calls that did not come must not be taken for calls that could not be afforded.
        double base = usage <= highest && spacingNanos > 0
                ? Math.max(passing, Math.min(passing + refusing, EngineClock.SECOND / (double) spacingNanos))
                : passing;
        double rate = Math.max(base * factor, Math.max(1, LEAST_SHARE * (passing + refusing)));
        spacingNanos = (long) Math.max(1, EngineClock.SECOND / rate);
    }
}
