package io.sentinel.internal.stat;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counters for the few threads that drive a very busy {@link CallerStats}, such as event loops, which they add to with a
 * plain write in place of an atomic one.
 *
 * <p><b>Invariant.</b> A lane belongs for good to the first thread that claims it, and only that thread writes its
 * counters, so no update is lost. A thread whose lane is taken counts in a shared adder.
 */
final class ThreadCounters {

    static final int STARTED = 1;
    static final int ENDED = 2;

    private static final int OWNER = 0;
    private static final int LANES =
            Math.min(32, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

    /** In longs: 128 bytes, as processors fetch cache lines in pairs. */
    private static final int STRIDE = 16;

    private final AtomicLongArray slots = new AtomicLongArray((LANES + 1) * STRIDE);

    private final LongAdder[] shared = {new LongAdder(), new LongAdder()};

    void add(int counter, long amount) {
        long thread = Thread.currentThread().getId();
        int lane = (((int) thread & (LANES - 1)) + 1) * STRIDE;
        long owner = slots.getPlain(lane + OWNER);
        if (owner != thread && (owner != 0 || !slots.compareAndSet(lane + OWNER, 0, thread))) {
            shared[counter - STARTED].add(amount);
            return;
        }
        slots.setOpaque(lane + counter, slots.getPlain(lane + counter) + amount);
    }

    long sum(int counter) {
        long sum = shared[counter - STARTED].sum();
        for (int lane = 1; lane <= LANES; lane++) {
            sum += slots.get(lane * STRIDE + counter);
        }
        return sum;
    }
}
