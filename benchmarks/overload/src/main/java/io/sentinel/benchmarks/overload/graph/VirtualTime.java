package io.sentinel.benchmarks.overload.graph;

import io.sentinel.time.TimeSource;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;

/** The clock of one simulation and of all its engines, with the events that are still to come. */
final class VirtualTime implements TimeSource {

    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;

    /** The beginning of the year 2030. */
    private static final long START_MILLIS = 1_893_456_000_000L;

    private final Queue<Event> events = new PriorityQueue<>();
    private long now;
    private long scheduled;

    void after(long nanos, Runnable action) {
        events.add(new Event(now + nanos, scheduled++, action));
    }

    void atSecond(int second, Runnable action) {
        after(second * SECOND - now, action);
    }

    void runTo(long end) {
        while (!events.isEmpty() && events.element().at() <= end) {
            Event next = events.remove();
            now = next.at();
            next.action().run();
        }
    }

    int second() {
        return (int) (now / SECOND);
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public long currentTimeMillis() {
        return START_MILLIS + now / MILLISECOND;
    }

    @Override
    public void sleep(long nanos) {
        throw new UnsupportedOperationException("Nothing in a simulation may block");
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos, ScheduledExecutorService executor) {
        FutureTask<Boolean> work = new FutureTask<>(task, true);
        after(delayNanos, work);
        return work;
    }

    @Override
    public void execute(Runnable task, Executor executor) {
        task.run();
    }

    private record Event(long at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at == other.at ? Long.compare(order, other.order) : Long.compare(at, other.at);
        }
    }
}
