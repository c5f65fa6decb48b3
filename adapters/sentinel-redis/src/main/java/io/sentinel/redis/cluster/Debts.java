package io.sentinel.redis.cluster;

import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The permits of one counter that this instance has used without Redis, and must still be charged for. They are kept
 * in runs of a tenth of the window, each timed by its last call, and lapse when their permits would have come back.
 * Every method is called under the counter's lock.
 */
final class Debts {

    private static final int RUNS_IN_A_WINDOW = 10;

    private final Object lock;
    private final Deque<Run> runs = new ArrayDeque<>(0);

    /** The runs of the command that is on its way. */
    private List<Run> sent = List.of();

    Debts(Object lock) {
        this.lock = lock;
    }

    /** The permit takes the debt back if its call never runs, unless Redis has been told by then. */
    Permit add(long permits, Size size, long now) {
        Run run = runs.peekLast();
        if (run == null || now - run.openedAt > size.windowNanos() / RUNS_IN_A_WINDOW) {
            expire(size, now);
            run = new Run(now);
            runs.add(run);
        }
        run.permits += permits;
        run.lastAt = now;
        return run;
    }

    void expire(Size size, long now) {
        while (!runs.isEmpty() && (runs.element().permits == 0 || now - runs.element().lastAt >= size.windowNanos())) {
            runs.remove();
        }
    }

    /** Forgives all that has not been charged. */
    void clear() {
        runs.clear();
        sent = List.of();
    }

    /** Whether nothing waits to be sent. */
    boolean isEmpty() {
        return runs.isEmpty();
    }

    /** All that Redis has not confirmed. */
    long total() {
        long total = 0;
        for (Run run : runs) {
            total += run.permits;
        }
        for (Run run : sent) {
            total += run.permits;
        }
        return total;
    }

    /** Pays the newest debts with permits that Redis has already booked, and returns those that are left over. */
    long payWith(long permits) {
        long left = permits;
        while (left > 0 && !runs.isEmpty()) {
            Run run = runs.getLast();
            long paid = Math.min(left, run.permits);
            run.permits -= paid;
            left -= paid;
            if (run.permits == 0) {
                runs.removeLast();
            }
        }
        return left;
    }

    /** The arguments that charge them: their number, then the age and the permits of each. */
    List<Long> send(long now) {
        sent = runs.stream().filter(run -> run.permits > 0).toList();
        runs.clear();
        List<Long> args = new ArrayList<>(List.of((long) sent.size()));
        for (Run run : sent) {
            args.addAll(List.of(TimeUnit.NANOSECONDS.toMicros(Math.max(0, now - run.lastAt)), run.permits));
        }
        return args;
    }

    /** What was sent is owed no longer. */
    void settled() {
        sent = List.of();
    }

    /** What was sent may not have been charged, so it is sent again: charging twice errs on the side of the limit. */
    void unsettled() {
        for (int i = sent.size() - 1; i >= 0; i--) {
            runs.addFirst(sent.get(i));
        }
        sent = List.of();
    }

    private final class Run implements Permit {

        final long openedAt;
        long lastAt;
        long permits;

        Run(long now) {
            openedAt = now;
        }

        @Override
        public void cancel(Call call) {
            synchronized (lock) {
                permits = Math.max(0, permits - call.count());
            }
        }
    }
}
