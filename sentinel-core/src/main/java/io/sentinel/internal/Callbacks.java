package io.sentinel.internal;

import io.sentinel.time.TimeSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Where the engine runs code that is not its own: continuations, metric sinks and periodic tasks. Each task that is
 * running has a thread to itself, so one that blocks holds up neither the engine's timer nor another task.
 */
public final class Callbacks implements Executor, AutoCloseable {
    private static final long IDLE_SECONDS = 10;
    private static final long CLOSE_WAIT_NANOS = 5 * EngineClock.SECOND;

    private final TimeSource time;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), this::newThread);

    Callbacks(TimeSource time) {
        this.time = time;
    }

    private Thread newThread(Runnable work) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Timer.daemon("sentinel-callbacks", work);
        threads.add(thread);
        return thread;
    }

    /** A task is never dropped: if the pool is closed, or the system has no thread to give, it runs in place. */
    @Override
    public void execute(Runnable task) {
        try {
            time.execute(task, pool);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            task.run();
        }
    }

    /** Returns once the running tasks have ended, or after a few seconds if one hangs. */
    @Override
    public void close() {
        pool.shutdown();
        long deadline = System.nanoTime() + CLOSE_WAIT_NANOS;
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
