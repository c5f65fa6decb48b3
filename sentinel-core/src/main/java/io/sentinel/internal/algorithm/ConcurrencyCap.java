package io.sentinel.internal.algorithm;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Limits the calls in flight.
 *
 * <p><b>Invariant.</b> A call of weight n is admitted only while {@code inFlight + n <= count}, and then holds one
 * place until it ends. A refused call never touches the counter, so it cannot cause another refusal.
 *
 * <p>When threads collide on the counter while at least half of it is free, calls that end park their places on their
 * thread's stripe, where the next call finds one. The counter still counts parked places, so it never admits too many;
 * and parking stops and they all go back before it refuses, so it never admits too few.
 */
public final class ConcurrencyCap extends Limiter {

    private static final int SMALLEST_PARKING = 16;
    private static final int BYTES = 64;

    /** The calls in flight, and the places that are parked. */
    private final AtomicLong taken = new AtomicLong();

    /** Set from when parking starts until the last parked place is back. */
    private volatile @Nullable Parking parking;

    @Override
    public long reserve(Limit limit, int permits, long now) {
        Parking lot = parking;
        if (lot != null) {
            if (lot.capacity != limit.capacity()) {
                stop(lot);
            } else if (permits <= 1 && lot.places.take()) {
                return 0;
            }
        }
        long room = limit.capacity() - Math.max(1, permits);
        while (true) {
            long current = taken.get();
            if (current > room) {
                // Parking first, then the counter again: stop() writes them in the other order.
                lot = parking;
                if (lot == null && taken.get() > room) {
                    return REFUSED;
                }
                if (lot != null) {
                    stop(lot);
                }
            } else if (taken.compareAndSet(current, current + 1)) {
                return 0;
            } else if (parking == null && room >= SMALLEST_PARKING && current < room / 2) {
                start(limit.capacity());
            }
        }
    }

    /** Starts parking. */
    synchronized void start(long capacity) {
        if (parking == null) {
            parking = new Parking(capacity);
        }
    }

    private synchronized void stop(Parking lot) {
        lot.closed = true;
        taken.addAndGet(-lot.places.drain());
        if (lot.equals(parking)) {
            parking = null;
        }
    }

    private void release() {
        Parking lot = parking;
        if (lot == null) {
            taken.decrementAndGet();
            return;
        }
        lot.places.put();
        // If it was closed meanwhile, whoever did that may have missed this place.
        if (lot.closed) {
            stop(lot);
        }
    }

    @Override
    public void charge(Limit limit, int permits, long now) {
        // A charge may exceed the limit, and a parked place would then admit a call that must be refused.
        stopParking();
        taken.incrementAndGet();
    }

    @Override
    public void refund(int permits, long takenAt) {
        release();
    }

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        release();
    }

    @Override
    public long used(long now) {
        stopParking();
        return taken.get();
    }

    private void stopParking() {
        Parking lot = parking;
        if (lot != null) {
            stop(lot);
        }
    }

    /** A cap with calls in flight is never evicted, so any debt that a sketch gives it is another key's. */
    @Override
    public Limiter owing(Debt debt) {
        return this;
    }

    @Override
    public Usage usage(long now) {
        return used(now) > 0 ? Usage.IN_USE : Usage.IDLE;
    }

    @Override
    public int bytes() {
        return BYTES + (parking == null ? 0 : StripedPermits.BYTES);
    }

    private static final class Parking {

        final StripedPermits places = new StripedPermits();
        final long capacity;
        volatile boolean closed;

        Parking(long capacity) {
            this.capacity = capacity;
        }
    }
}
