package io.sentinel.internal.algorithm;

import org.jspecify.annotations.Nullable;

/**
 * Free permits that a {@link SlidingWindow} has set aside for the next 100 µs, so that dense traffic takes them with
 * one atomic add on its own cache line in place of the lock.
 *
 * <p><b>Invariant.</b> The window does nothing under its lock while a lease is open. It closes the lease first, which
 * books the permits that were taken at the lease's end and frees the rest. So a lease never causes a refusal, and no
 * permit is booked before the time at which it was taken. A thread that checked one lease and takes from the next is
 * booked later still.
 *
 * <p>{@link #take} is thread-safe; opening and closing need the window's lock.
 */
final class Lease {

    static final long LENGTH_NANOS = 100_000;

    private static final long MOST_PER_STRIPE = 4096;

    private final StripedPermits left = new StripedPermits();

    // Read without the lock. The end only ever moves later, so a stale one is on the safe side.
    private @Nullable Limit limit;
    private long until;

    private long perStripe;

    @SuppressWarnings("ReferenceEquality") // A guard passes the same instance until its rule changes.
    boolean take(Limit asked, long now) {
        return now < until && asked == limit && left.takeOrSpoil();
    }

    /** Sets aside up to half of the {@code free} permits, so that leases shrink as the limit comes near. */
    void open(Limit granted, long free, long now) {
        perStripe = Math.max(0, Math.min(MOST_PER_STRIPE, free / (2L * StripedPermits.COUNT)));
        if (perStripe > 0) {
            limit = granted;
            until = Math.max(until, now + LENGTH_NANOS);
            left.fill(perStripe);
        }
    }

    /** Books what was taken, and returns how much that was. */
    long close(PermitLog log) {
        long taken = perStripe == 0 ? 0 : perStripe * StripedPermits.COUNT - left.drain();
        perStripe = 0;
        log.add(taken, until);
        return taken;
    }
}
