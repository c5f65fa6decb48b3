package io.sentinel.datasource.internal;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Runs a task again and again on a daemon thread of its own, which no failure of the task ends. */
public final class Poller implements AutoCloseable {

    public static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(3);

    private static final long PATIENCE_MS = 2000;
    private static final long HURRIED_MS = 250;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread;

    /** Once started, pauses for {@code interval} before each run. */
    public Poller(String name, Duration interval, Task task, Consumer<Throwable> onFailure) {
        this(name, interval, () -> false, task, onFailure);
    }

    /** The same, but the pause is short while {@code hurry} holds. */
    public Poller(String name, Duration interval, BooleanSupplier hurry, Task task, Consumer<Throwable> onFailure) {
        long intervalMs = checked(interval).toMillis();
        LongSupplier pauseMs = () -> hurry.getAsBoolean() ? Math.min(intervalMs, HURRIED_MS) : intervalMs;
        thread = Threads.daemon("sentinel-source-" + name, () -> run(pauseMs, task, onFailure));
    }

    /** Returns the interval, or throws if a poller cannot run at it. */
    public static Duration checked(Duration interval) {
        if (interval.toMillis() < 1) {
            throw new IllegalArgumentException(
                    "The refresh interval is " + interval.toMillis() + " ms; use 1 ms or more");
        }
        return interval;
    }

    public void start() {
        thread.start();
    }

    private void run(LongSupplier pauseMs, Task task, Consumer<Throwable> onFailure) {
        try {
            while (!closed.await(pauseMs.getAsLong(), TimeUnit.MILLISECONDS)) {
                try {
                    task.run();
                } catch (Throwable e) {
                    onFailure.accept(e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits for a run in progress, and interrupts one that takes long. */
    @Override
    public void close() {
        closed.countDown();
        Threads.awaitEnd(thread, PATIENCE_MS);
        if (!Thread.currentThread().equals(thread)) {
            thread.interrupt();
            Threads.awaitEnd(thread, PATIENCE_MS);
        }
    }

    /** One poll. */
    @FunctionalInterface
    public interface Task {
        void run() throws Exception;
    }
}
