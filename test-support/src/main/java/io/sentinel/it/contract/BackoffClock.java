package io.sentinel.it.contract;

import io.sentinel.time.ManualTimeSource;
import io.sentinel.time.TimeSource;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Time that stands still unless a test or a replica moves it, except that the short wait before a retry passes. */
public final class BackoffClock implements TimeSource {

    private static final long LONGEST_BACKOFF_NANOS = Duration.ofMillis(90).toNanos();

    private final ManualTimeSource time = new ManualTimeSource();

    public void advance(Duration duration) {
        time.advance(duration);
    }

    @Override
    public long nanoTime() {
        return time.nanoTime();
    }

    @Override
    public long currentTimeMillis() {
        return time.currentTimeMillis();
    }

    @Override
    public void sleep(long nanos) throws InterruptedException {
        time.sleep(nanos);
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos, ScheduledExecutorService executor) {
        long due = nanoTime() + delayNanos;
        Future<?> scheduled = time.schedule(task, delayNanos, executor);
        if (delayNanos <= LONGEST_BACKOFF_NANOS) {
            executor.execute(() -> advance(Duration.ofNanos(Math.max(0, due - nanoTime()))));
        }
        return scheduled;
    }
}
