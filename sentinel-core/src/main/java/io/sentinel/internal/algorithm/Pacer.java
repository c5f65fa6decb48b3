package io.sentinel.internal.algorithm;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.Usage;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Spaces calls evenly, by giving each a slot and telling it how long to wait for it.
 *
 * <p><b>Invariant.</b> A call of weight n has the n / rate that follow its slot to itself, so a heavy call goes ahead
 * at once and the calls after it wait. A slot is never in the past, so idle time earns no burst. The slot of a call
 * that is cancelled goes to the next call that fits into it. Spacing is rounded up to a nanosecond: 0.1% at a million
 * a second.
 *
 * <p><b>Example.</b> At 10 a second with waits of up to 250 ms, four calls at once wait 0, 100 and 200 ms, and the
 * fourth is refused.
 */
public final class Pacer extends Limiter {
    private static final int BYTES = 56;

    /** Gaps that are too short for a heavy call are passed over, but only this many. */
    private static final int GAPS_SEARCHED = 8;

    // The latest slot that has begun.
    private long slot = Long.MIN_VALUE / 2;
    private int weight;

    /** Null while no call waits, which is the usual case for one key among many. */
    private @Nullable Waiters waiters;

    private @Nullable Limit latest;

    @Override
    public synchronized long reserve(Limit limit, int permits, long now) {
        if (permits == 0) {
            return 0;
        }
        if (limit.count() == 0) {
            return REFUSED;
        }
        advance(now);
        long due = firstFit(limit, permits, now);
        if (due - now > limit.maxWaitNanos()) {
            return refusedFor(due - now - limit.maxWaitNanos());
        }
        latest = limit;
        if (due == now) {
            slot = due;
            weight = permits;
        } else {
            waiters = Objects.requireNonNullElseGet(waiters, Waiters::new);
            waiters.weights.put(due, permits);
        }
        return due - now;
    }

    private void advance(long now) {
        while (waiters != null && waiters.weights.firstKey() <= now) {
            slot = waiters.weights.firstKey();
            weight = remove(waiters, slot);
        }
    }

    private int remove(Waiters from, long waiting) {
        from.afterGaps.remove(waiting);
        int removed = Objects.requireNonNull(from.weights.remove(waiting));
        waiters = from.weights.isEmpty() ? null : from;
        return removed;
    }

    private long firstFit(Limit limit, int permits, long now) {
        if (waiters != null) {
            int searched = 0;
            for (Iterator<Long> gaps = waiters.afterGaps.iterator(); gaps.hasNext() && searched < GAPS_SEARCHED; ) {
                long end = gaps.next();
                long start = Math.max(now, freeBefore(end, limit));
                if (start + limit.nanosFor(permits) <= end) {
                    return start;
                }
                if (start + limit.nanosFor(1) > end) {
                    gaps.remove();
                } else {
                    searched++;
                }
            }
        }
        return Math.max(now, freeBefore(Long.MAX_VALUE, limit));
    }

    /** When the last slot before {@code time} is over. It follows the limit, so a new rate applies at once. */
    private long freeBefore(long time, Limit limit) {
        Map.Entry<Long, Integer> before = waiters == null ? null : waiters.weights.lowerEntry(time);
        return before == null ? slot + limit.nanosFor(weight) : before.getKey() + limit.nanosFor(before.getValue());
    }

    @Override
    public synchronized void refund(int permits, long takenAt) {
        if (waiters != null && waiters.weights.containsKey(takenAt)) {
            remove(waiters, takenAt);
        } else if (takenAt == slot) {
            weight = 0;
        } else {
            return;
        }
        Long next = waiters == null ? null : waiters.weights.higherKey(takenAt);
        if (waiters != null && next != null) {
            waiters.afterGaps.add(next);
        }
    }

    /** The calls that wait. */
    @Override
    public synchronized long used(long now) {
        advance(now);
        return waiters == null ? 0 : waiters.weights.size();
    }

    @Override
    public synchronized Limiter owing(Debt debt) {
        slot = debt.lastReturn();
        return this;
    }

    @Override
    public synchronized Usage usage(long now) {
        if (used(now) > 0) {
            return Usage.IN_USE;
        }
        // With no weight, a slot that is still to come is a debt, which the sketch has already.
        return latest == null || weight == 0 ? Usage.IDLE : Usage.blockedUntil(freeBefore(Long.MAX_VALUE, latest), now);
    }

    @Override
    public int bytes() {
        return BYTES;
    }

    private static final class Waiters {
        /** By slot; never empty. */
        final NavigableMap<Long, Integer> weights = new TreeMap<>();

        /** The slots that may have free time before them. */
        final Set<Long> afterGaps = new TreeSet<>();
    }
}
