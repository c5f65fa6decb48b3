package io.sentinel.time;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** The engine's only way to read time or to wait. Implementations are thread-safe. */
public interface TimeSource {

    /** The real clocks. */
    static TimeSource system() {
        return SystemTimeSource.INSTANCE;
    }

    /** Time that never goes back, from any origin. Every decision rests on this alone. */
    long nanoTime();

    /** The wall clock, which only labels statistics and logs. */
    long currentTimeMillis();

    /** Blocks for at least {@code nanos}. */
    void sleep(long nanos) throws InterruptedException;

    /** Runs {@code task} after the delay. Real time does so on {@code executor}, which the engine owns. */
    Future<?> schedule(Runnable task, long delayNanos, ScheduledExecutorService executor);

    /** Runs {@code task} without delay. Real time does so on {@code executor}, which the engine owns. */
    default void execute(Runnable task, Executor executor) {
        executor.execute(task);
    }
}
