package io.sentinel.internal.algorithm;

import java.util.concurrent.atomic.AtomicLongArray;

/** Permits that are spread over cache lines, so that threads take them without meeting. */
final class StripedPermits {

    static final int COUNT =
            Math.min(16, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 2);

    /** In longs: 128 bytes, as processors fetch cache lines in pairs. */
    private static final int STRIDE = 16;

    static final int BYTES = (COUNT + 2) * STRIDE * Long.BYTES;

    private final AtomicLongArray permits = new AtomicLongArray((COUNT + 1) * STRIDE);

    /** Takes one from the thread's stripe, if it has one. A miss leaves it below zero, so only {@link #fill} may follow. */
    boolean takeOrSpoil() {
        return permits.getAndDecrement(own()) > 0;
    }

    /** Takes one from the thread's stripe, if it has one. */
    boolean take() {
        int slot = own();
        long left = permits.getPlain(slot);
        return left > 0 && permits.compareAndSet(slot, left, left - 1);
    }

    void put() {
        permits.getAndIncrement(own());
    }

    void fill(long each) {
        for (int stripe = 0; stripe < COUNT; stripe++) {
            permits.set(slot(stripe), each);
        }
    }

    /** Takes all that are left. */
    long drain() {
        long all = 0;
        for (int stripe = 0; stripe < COUNT; stripe++) {
            all += Math.max(0, permits.getAndSet(slot(stripe), 0));
        }
        return all;
    }

    private static int own() {
        return slot((int) Thread.currentThread().getId() & (COUNT - 1));
    }

    private static int slot(int stripe) {
        return (stripe + 1) * STRIDE;
    }
}
