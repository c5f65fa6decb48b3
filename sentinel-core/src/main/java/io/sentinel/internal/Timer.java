package io.sentinel.internal;

import io.sentinel.time.TimeSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The engine's one timer thread, which exists only while something is waiting for it and shortly after. Every wait and
 * deadline depends on it, so its actions must be short and must never run an application's code; see {@link Callbacks}.
 */
public final class Timer implements AutoCloseable {

    private static final long IDLE_SECONDS = 10;
    private static final long CLOSE_WAIT_MILLIS = 5000;

    private final TimeSource time;
    private final ScheduledThreadPoolExecutor executor;
    private final Set<Alarm> waiting = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Thread thread;

    public Timer(String threadName, TimeSource time) {
        this.time = time;
        this.executor = new ScheduledThreadPoolExecutor(1, work -> {
            Thread created = daemon(threadName, work);
            thread = created;
            return created;
        });
        executor.setRemoveOnCancelPolicy(true);
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        executor.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        executor.allowCoreThreadTimeOut(true);
    }

    static Thread daemon(String name, Runnable work) {
        // Whichever request happens to start the thread must not lend it its thread-locals.
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Runs {@code action} exactly once, unless it is cancelled first: with true when the delay has passed, or with
     * false as soon as this timer is closed, so that nobody is left waiting.
     */
    public Alarm after(long delayNanos, Consumer<Boolean> action) {
        Alarm alarm = new Alarm(action);
        waiting.add(alarm);
        try {
            alarm.task = time.schedule(() -> alarm.ring(true), delayNanos, executor);
        } catch (RejectedExecutionException closed) {
            alarm.ring(false);
        }
        // A fake clock accepts tasks whatever the executor's state.
        if (executor.isShutdown()) {
            alarm.ring(false);
        }
        return alarm;
    }

    /** Returns once the thread has ended, or after a few seconds if its last task hangs. */
    @Override
    public void close() {
        executor.shutdown();
        waiting.forEach(alarm -> alarm.ring(false));
        Thread last = thread;
        if (last != null && !last.equals(Thread.currentThread())) {
            try {
                last.join(CLOSE_WAIT_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Whoever takes it out of the waiting set decides its fate. */
    public final class Alarm {

        private final Consumer<Boolean> action;
        private volatile @Nullable Future<?> task;

        Alarm(Consumer<Boolean> action) {
            this.action = action;
        }

        /** Says whether that was in time to keep the action from running. */
        public boolean cancel() {
            Future<?> scheduled = task;
            if (scheduled != null) {
                scheduled.cancel(false);
            }
            return waiting.remove(this);
        }

        void ring(boolean due) {
            if (waiting.remove(this)) {
                action.accept(due);
            }
        }
    }
}
