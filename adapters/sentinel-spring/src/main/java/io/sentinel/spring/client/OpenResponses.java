package io.sentinel.spring.client;

import io.sentinel.time.TimeSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The responses whose entries have not ended. One that its caller drops without closing would hold its place under a
 * concurrency rule for good, so later calls end those that nobody has read for ten seconds. That needs no thread, and
 * unlike waiting for the garbage collector it has a bound.
 */
final class OpenResponses {

    private static final long ABANDONED_AFTER_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long SWEEP_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Set<OpenResponse> open = ConcurrentHashMap.newKeySet();
    private final TimeSource time;
    private final AtomicLong lastSweepNanos;

    OpenResponses(TimeSource time) {
        this.time = time;
        this.lastSweepNanos = new AtomicLong(time.nanoTime());
    }

    long now() {
        return time.nanoTime();
    }

    <R extends OpenResponse> R add(R response) {
        open.add(response);
        return response;
    }

    /** True for only one caller, which must end the entry. */
    boolean remove(OpenResponse response) {
        return open.remove(response);
    }

    void endAbandoned() {
        long now = now();
        long last = lastSweepNanos.get();
        if (now - last >= SWEEP_EVERY_NANOS && lastSweepNanos.compareAndSet(last, now)) {
            open.forEach(response -> response.endIfUnusedSince(now - ABANDONED_AFTER_NANOS));
        }
    }
}
