package io.sentinel.time;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * A clock for tests, which moves only when it is advanced or slept on. Scheduled work runs on the thread that advances
 * it, at its exact time, so an engine on this clock starts no thread.
 */
public final class ManualTimeSource implements TimeSource {

    private final Queue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::dueNanos).thenComparingLong(Task::order));
    private volatile long nanos;
    private volatile Instant wallAtZero;
    private long scheduled;

    /** Starts at the beginning of the year 2030, in UTC. */
    public ManualTimeSource() {
        this(Instant.parse("2030-01-01T00:00:00Z"));
    }

    public ManualTimeSource(Instant start) {
        wallAtZero = start;
    }

    /** Moves both clocks forward, and runs what falls due on the way. */
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The duration is " + duration + "; time only moves forward");
        }
        long target = nanos + duration.toNanos();
        for (Task task = moveToward(target); task != null; task = moveToward(target)) {
            task.work().run();
        }
    }

    /** Sets the wall clock alone, as an operator or a time daemon might. */
    public void setWallClock(Instant now) {
        wallAtZero = now.minusNanos(nanos);
    }

    private synchronized @Nullable Task moveToward(long target) {
        Task next = tasks.peek();
        Task due = next != null && next.dueNanos() <= target ? tasks.remove() : null;
        nanos = Math.max(nanos, due == null ? target : due.dueNanos());
        return due;
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public long currentTimeMillis() {
        return wallAtZero.plusNanos(nanos).toEpochMilli();
    }

    @Override
    public void sleep(long duration) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        advance(Duration.ofNanos(Math.max(0, duration)));
    }

    @Override
    public synchronized Future<?> schedule(Runnable task, long delayNanos, ScheduledExecutorService executor) {
        FutureTask<Boolean> work = new FutureTask<>(task, true);
        tasks.add(new Task(nanos + delayNanos, scheduled++, work));
        return work;
    }

    @Override
    public void execute(Runnable task, Executor executor) {
        task.run();
    }

    private record Task(long dueNanos, long order, Runnable work) {}
}
