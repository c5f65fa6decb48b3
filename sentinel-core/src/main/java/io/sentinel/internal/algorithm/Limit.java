package io.sentinel.internal.algorithm;

import io.sentinel.internal.EngineClock;

/**
 * A threshold in the form that the limiters use. It is passed with each call and not kept in the limiter, so a reload
 * can change the threshold and keep the usage.
 *
 * @param count permits per interval, or at once
 * @param capacity how many permits can be out together
 * @param windowNanos the time in which {@code capacity} permits are earned
 * @param maxWaitNanos the longest that a call may be told to wait
 */
public record Limit(double count, long intervalNanos, long capacity, long windowNanos, long maxWaitNanos) {

    /** Stands for "never" and still leaves room to add it to a time. */
    static final long CENTURY_NANOS = 100L * 365 * 86_400 * EngineClock.SECOND;

    private static final long MAX_CAPACITY = 1L << 60;

    /**
     * A rate. A fractional count is rounded up and its window stretched to match, so 0.5 a second is one call in 2 s,
     * and 1.5 is two calls in 1.33 s.
     */
    public static Limit rate(double count, long intervalNanos) {
        double whole = Math.ceil(count);
        long window =
                count == 0 ? intervalNanos : (long) Math.min(CENTURY_NANOS, Math.ceil(intervalNanos * (whole / count)));
        return new Limit(count, intervalNanos, Math.min(MAX_CAPACITY, (long) whole), window, 0);
    }

    /** A whole {@code count} per interval, with {@code burst} more for a caller that has rested. */
    public static Limit bucket(double count, long intervalNanos, int burst) {
        long whole = Math.min(MAX_CAPACITY, (long) count);
        return new Limit((double) whole, intervalNanos, whole == 0 ? 0 : whole + burst, intervalNanos, 0);
    }

    public static Limit concurrency(double count) {
        return bucket(count, 0, 0);
    }

    public Limit waitingUpTo(long nanos) {
        return new Limit(count, intervalNanos, capacity, windowNanos, nanos);
    }

    Limit withCapacity(long other) {
        return new Limit(count, intervalNanos, other, windowNanos, maxWaitNanos);
    }

    /** One of so many equal parts. A rate stays exact; places round down, but not to none. */
    public Limit dividedBy(int parts) {
        if (count == 0) {
            return this;
        }
        double part = count / parts;
        if (intervalNanos == 0) {
            return concurrency(Math.max(1, part));
        }
        Limit rate = rate(part, intervalNanos);
        long burst = (capacity - (long) Math.ceil(count)) / parts;
        return new Limit(part, intervalNanos, rate.capacity + burst, rate.windowNanos, maxWaitNanos);
    }

    /** The time that {@code permits} take to earn at an even pace. */
    long nanosFor(long permits) {
        return (long) Math.min(CENTURY_NANOS, Math.ceil(permits * (double) intervalNanos / count));
    }
}
