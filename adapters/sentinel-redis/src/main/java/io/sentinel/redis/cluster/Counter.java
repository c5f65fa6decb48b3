package io.sentinel.redis.cluster;

import io.sentinel.spi.Call;
import io.sentinel.spi.PermitStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This instance's side of one counter in Redis. It answers from what it holds, and from a refusal that cannot have
 * changed. Other calls wait for a command, of which there is one at a time, so that a crowd of calls costs one.
 * Subclasses are called under the counter's lock, unless a method says otherwise.
 */
abstract class Counter {

    private static final PermitStore.Answer UNAVAILABLE = new PermitStore.Unavailable();
    private static final CompletableFuture<PermitStore.Answer> UNAVAILABLE_NOW =
            CompletableFuture.completedFuture(UNAVAILABLE);

    /** All instances together hold at most this part of a limit unused, which bounds both overshoot and waste. */
    private static final double MOST_UNUSED = 0.04;

    /** A batch is what the instance has lately used in this time. */
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Permits that another instance returns, or a flush, can end a refusal early, so none is trusted for longer. */
    private static final long LONGEST_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long Redis is not asked again after it has rejected a command, or had no room for the key. */
    private static final long BACK_OFF_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);

    final Link link;
    final String key;
    final long deadlineNanos;

    private final Deque<Waiter> waiters = new ArrayDeque<>(1);
    private boolean asking;
    private @Nullable Refusal refusal;
    private long lastUsed = System.nanoTime();
    private long backingOffUntil = lastUsed - BACK_OFF_NANOS;
    private boolean retired;

    private long demandSince = lastUsed;
    private long demand;
    private long demandBefore;

    /** The limit of all instances together, as the latest call had it. */
    Size size;

    Counter(Link link, String key, Size size, long deadlineNanos) {
        this.link = link;
        this.key = key;
        this.size = size;
        this.deadlineNanos = deadlineNanos;
    }

    /** Takes from what is held; null if that is not enough. {@code answered} says that Redis has just replied. */
    abstract PermitStore.@Nullable Granted take(Call call, boolean answered, long now);

    /** Decides by what Redis last said, and keeps count of a call that it admits. */
    abstract PermitStore.Answer decideAlone(Call call, long now);

    /** The permits or places that the call takes. */
    abstract int cost(Call call);

    /** The permits or places that must be free for it. */
    abstract int need(Call call);

    /** What is held and not in use. */
    abstract long spare(long now);

    /** Whether Redis is to be told something even though nothing is wanted. */
    abstract boolean hasNews(long now);

    /** The command that tells any news, and asks for {@code smallest} to {@code most} more if {@code least} are free. */
    abstract Command command(long least, long smallest, long most, long now);

    /** Whether nothing is held in Redis for this instance, or owed to it. */
    abstract boolean holdsNothing();

    /** The counter is about to be dropped. */
    void onRetiring(long now) {}

    /** Returns null if the counter has been retired, and must be looked up again. */
    final @Nullable CompletableFuture<PermitStore.Answer> acquire(Size current, Call call) {
        long now = System.nanoTime();
        CompletableFuture<PermitStore.Answer> answer;
        synchronized (this) {
            if (!use(current, now)) {
                return null;
            }
            noteDemand(cost(call), now);
            answer = answerOrQueue(call, now);
        }
        exchange(now);
        return answer;
    }

    /** Decides a call that Redis did not. Returns null if the counter has been retired. */
    final synchronized PermitStore.@Nullable Answer fallBack(Size current, Call call) {
        long now = System.nanoTime();
        if (!use(current, now)) {
            return null;
        }
        PermitStore.Granted granted = take(call, false, now);
        return granted != null ? granted : decideAlone(call, now);
    }

    final synchronized boolean isRetired() {
        return retired;
    }

    /** Notes a use under the current limit. Returns false if the counter has been retired. */
    final boolean use(Size current, long now) {
        if (!current.equals(size)) {
            size = current;
            refusal = null;
        }
        lastUsed = now;
        return !retired;
    }

    private CompletableFuture<PermitStore.Answer> answerOrQueue(Call call, long now) {
        PermitStore.Granted granted = take(call, false, now);
        if (granted != null) {
            return CompletableFuture.completedFuture(granted);
        }
        Refusal known = refusal;
        if (known != null && known.covers(need(call), now)) {
            return CompletableFuture.completedFuture(known.denied(now));
        }
        if (isBackingOff(now) || !link.isWorthWaitingFor(deadlineNanos, now)) {
            return UNAVAILABLE_NOW;
        }
        Waiter waiter = new Waiter(call, now, new CompletableFuture<>());
        waiters.add(waiter);
        return waiter.answer();
    }

    private boolean isBackingOff(long now) {
        return now - backingOffUntil < 0;
    }

    /** Leaves Redis alone for a while. The calls that wait, and those to come, fall back. */
    final void backOff(long now) {
        backingOffUntil = now + BACK_OFF_NANOS;
    }

    private void noteDemand(int permits, long now) {
        if (now - demandSince >= BATCH_NANOS) {
            demandBefore = now - demandSince < 2 * BATCH_NANOS ? demand : 0;
            demand = 0;
            demandSince = now;
        }
        demand += permits;
    }

    /** How much to hold ahead of need: nothing for a low limit or sparse calls, which are then decided one by one. */
    final long batch(long now) {
        long lately = now - demandSince < 2 * BATCH_NANOS ? Math.max(demand, demandBefore) - 1 : 0;
        // A new batch is fetched while half of the last is left, so twice the batch is a safe bound on what is held.
        return Math.max(0, Math.min(lately, (long)
                (size.capacity() * MOST_UNUSED / (2 * link.fleet().size()))));
    }

    /** Sends a command if one is called for and none is on its way. Call it without the lock. */
    final void exchange(long now) {
        Command command;
        long least;
        synchronized (this) {
            if (asking || isBackingOff(now)) {
                return;
            }
            // Nobody waits for a batch, so it is worth asking for even while Redis is too slow to wait for.
            boolean runningLow = spare(now) * 2 < batch(now) && (refusal == null || !refusal.covers(1, now));
            if ((waiters.isEmpty() && !runningLow && !hasNews(now)) || !link.isConnected()) {
                return;
            }
            Call first = null;
            long wanted = 0;
            for (Waiter waiter : waiters) {
                wanted += cost(waiter.call());
                first = first == null && wanted > 0 ? waiter.call() : first;
            }
            long most = wanted > 0 || runningLow ? wanted + batch(now) : 0;
            least = first == null ? Math.min(1, most) : need(first);
            command = command(least, first == null ? least : cost(first), most, now);
            asking = true;
        }
        link.send(command.script(), key, command.args(), reply -> receive(command, least, reply));
    }

    private void receive(Command command, long least, Link.Reply reply) {
        long now = System.nanoTime();
        List<Long> result = reply.result();
        List<Runnable> answers = new ArrayList<>();
        synchronized (this) {
            asking = false;
            Booking booking = command.book(result, now);
            Refusal fresh = null;
            if (booking instanceof Shortfall shortfall && least > 0) {
                fresh = new Refusal(
                        least,
                        now + Math.min(shortfall.holdsNanos(), LONGEST_REFUSAL_NANOS),
                        shortfall.known() ? now + shortfall.holdsNanos() : now);
                refusal = fresh;
            }
            if (reply.rejected()) {
                backOff(now);
            }
            answerWaiters(booking != Booked.NOTHING, fresh, now, answers);
        }
        command.afterwards(now);
        // Outside the lock, as completing a future runs the caller's code.
        answers.forEach(Runnable::run);
        if (result != null) {
            exchange(now);
        }
    }

    /** Those that are neither served nor refused stay for the next command, as long as it can come in time. */
    private void answerWaiters(boolean answered, @Nullable Refusal fresh, long now, List<Runnable> answers) {
        for (int left = waiters.size(); left > 0; left--) {
            Waiter waiter = waiters.remove();
            PermitStore.Answer answer = answerOf(waiter, answered, fresh, now);
            if (answer == null) {
                waiters.add(waiter);
            } else {
                answers.add(() -> waiter.answer().complete(answer));
            }
        }
    }

    private PermitStore.@Nullable Answer answerOf(Waiter waiter, boolean answered, @Nullable Refusal fresh, long now) {
        PermitStore.Granted granted = take(waiter.call(), answered, now);
        if (granted != null) {
            return granted;
        }
        if (fresh != null && need(waiter.call()) >= fresh.least()) {
            return fresh.denied(now);
        }
        return isBackingOff(now) || isOverdue(waiter, now) ? UNAVAILABLE : null;
    }

    private boolean isOverdue(Waiter waiter, long now) {
        return now - waiter.since() > deadlineNanos;
    }

    /** Something has come back, so what Redis last said no longer holds. */
    final void forgetRefusal() {
        refusal = null;
    }

    /** Gives up the calls that have waited in vain for a connection, and retires the counter if it is not needed. */
    final boolean retireIfIdle(long now) {
        List<Waiter> overdue = new ArrayList<>(0);
        boolean idle;
        synchronized (this) {
            while (!asking && !waiters.isEmpty() && isOverdue(waiters.element(), now)) {
                overdue.add(waiters.remove());
            }
            idle = now - lastUsed > IDLE_NANOS && !asking && holdsNothing();
            if (idle && !retired) {
                retired = true;
                onRetiring(now);
            }
        }
        overdue.forEach(waiter -> waiter.answer().complete(UNAVAILABLE));
        return idle;
    }

    /** A script call. */
    interface Command {

        Script script();

        List<?> args();

        /** Books the result, which is null if the command failed. */
        Booking book(@Nullable List<Long> result, long now);

        /** Runs after the booking, without the lock. */
        default void afterwards(long now) {}
    }

    /** What came of a command. */
    sealed interface Booking {}

    /** The bookings that carry no data. */
    enum Booked implements Booking {
        /** Something was granted. */
        GRANT,
        /** Redis has not looked at the counter. */
        NOTHING
    }

    /** Nothing was granted. That holds for a time that is either {@code known}, or only worth assuming. */
    record Shortfall(long holdsNanos, boolean known) implements Booking {}

    private record Waiter(Call call, long since, CompletableFuture<PermitStore.Answer> answer) {}

    private record Refusal(long least, long trustedUntil, long retryAt) {

        boolean covers(long permits, long now) {
            return permits >= least && now - trustedUntil < 0;
        }

        PermitStore.Answer denied(long now) {
            return new PermitStore.Denied(Duration.ofNanos(Math.max(0, retryAt - now)));
        }
    }
}
