package io.sentinel.internal.overload;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Counts the calls in flight under one limit, and those that it refuses. Thread-safe. */
final class Gate {

    private final AtomicInteger taken = new AtomicInteger();
    private final LongAdder refused = new LongAdder();

    /** The count when the round was closed. Only the thread that closes rounds uses it. */
    private int takenAtClose;

    /** Takes a place if fewer than {@code limit} are taken. */
    boolean enter(int limit) {
        for (int current = taken.get(); current < limit; current = taken.get()) {
            if (taken.compareAndSet(current, current + 1)) {
                return true;
            }
        }
        refused.increment();
        return false;
    }

    void leave() {
        taken.decrementAndGet();
    }

    int taken() {
        return taken.get();
    }

    /** Call this before the cohorts are read. It returns the refusals since the last time. */
    int closeRound() {
        takenAtClose = taken.get();
        return (int) refused.sumThenReset();
    }

    /** Sets the count to what the cohorts showed, and keeps what other threads have done since the round was closed. */
    void correct(int inFlight) {
        taken.addAndGet(inFlight - takenAtClose);
    }
}
