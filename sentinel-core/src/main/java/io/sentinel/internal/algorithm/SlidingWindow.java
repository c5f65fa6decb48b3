package io.sentinel.internal.algorithm;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A true sliding window: each permit comes back one window after it was taken.
 *
 * <p><b>Invariant.</b> With capacity N and window W, permit k is booked no earlier than W after permit k - N. A call
 * that comes up to 10 ms before that time is admitted, but booked at the time it was due, so the tolerance never adds
 * up. Hence no stretch of W - 10 ms holds more than N permits, the long-run rate never exceeds N / W, and a caller
 * that is punctual to within 5 ms either way is never refused.
 *
 * <p><b>Error bound.</b> None up to a capacity of 128. Above it, {@link PermitLog} may return a permit up to W / 100
 * late, never early, so an overloaded limit admits at least 99% of its count. From 10,000 a second, dense traffic is
 * served from a {@link Lease}, which can make a permit a further 0.2 ms late.
 *
 * <p><b>Example.</b> At 2 a second, calls at 0 and 300 ms pass. One at 900 ms is refused. One at 995 ms passes and is
 * booked at 1000 ms, and the next can pass at 1290 ms.
 */
public final class SlidingWindow extends Limiter {

    static final long TOLERANCE_NANOS = 10 * EngineClock.MILLISECOND;

    /** A lease pays off from this many calls within its length. */
    private static final int DENSE_CALLS = 8;

    private static final int BYTES = 64;

    private final PermitLog log = new PermitLog();

    /** Read without the lock; a thread that does not see it yet takes the lock. */
    private @Nullable Lease lease;

    private int recentCalls;
    private long recentUntil;

    /** When the call with the newest booking arrived, so that its refund takes back that very booking; else 0. */
    private long newestArrival;

    /** Lets an overload be refused without the lock. */
    private volatile @Nullable Full full;

    @Override
    public long reserve(Limit limit, int permits, long now) {
        if (permits == 1 && takeLeased(limit, now)) {
            return 0;
        }
        Full known = full;
        if (known != null && now < known.until() && permits == 1 && known.holdsFor(limit)) {
            return refusedFor(known.until() - now);
        }
        return permits > limit.capacity() || limit.capacity() == 0 ? REFUSED : book(limit, permits, now);
    }

    @Override
    synchronized long overdraw(Limit limit, int permits, long now) {
        long answer = reserve(limit, 1, now);
        if (answer >= 0) {
            charge(limit, permits - 1, now);
        }
        return answer;
    }

    private boolean takeLeased(Limit limit, long now) {
        Lease open = lease;
        return open != null && open.take(limit, now);
    }

    private synchronized long book(Limit limit, int permits, long now) {
        // Another thread may have renewed the lease while this one waited for the lock.
        if (permits == 1 && takeLeased(limit, now)) {
            return 0;
        }
        long leased = closeLease();
        log.advance(limit, now);
        long mustReturn = log.used() + permits - limit.capacity();
        long due = mustReturn > 0 && permits > 0 ? log.timeOf(mustReturn - 1) + limit.windowNanos() : now;
        long early = due - now;
        if (early > TOLERANCE_NANOS && early >= limit.maxWaitNanos()) {
            long until = due - TOLERANCE_NANOS;
            if (permits == 1 && limit.maxWaitNanos() == 0) {
                full = new Full(limit, until);
            }
            return refusedFor(until - now);
        }
        log.add(permits, Math.max(now, due));
        forgetFull();
        newestArrival = permits > 0 ? now : 0;
        if (limit.windowNanos() / Lease.LENGTH_NANOS <= limit.capacity() && (leased >= DENSE_CALLS || isDense(now))) {
            openLease(limit, now);
        }
        return early > TOLERANCE_NANOS ? early : 0;
    }

    /** A further booking moves the time that refusals give. Reading first spares an ordinary call the write. */
    private void forgetFull() {
        if (full != null) {
            full = null;
        }
    }

    private boolean isDense(long now) {
        if (now >= recentUntil) {
            recentUntil = now + Lease.LENGTH_NANOS;
            recentCalls = 0;
        }
        return ++recentCalls >= DENSE_CALLS;
    }

    private void openLease(Limit limit, long now) {
        Lease open = lease;
        if (open == null) {
            open = new Lease();
            lease = open;
        }
        open.open(limit, limit.capacity() - log.used(), now);
    }

    private long closeLease() {
        Lease open = lease;
        long taken = open == null ? 0 : open.close(log);
        if (taken > 0) {
            newestArrival = 0;
        }
        return taken;
    }

    @Override
    public synchronized void charge(Limit limit, int permits, long now) {
        closeLease();
        log.advance(limit, now);
        log.add(permits, now);
        forgetFull();
        newestArrival = 0;
    }

    @Override
    public synchronized void settle(Limit limit, long permits, long mostOwed, long now) {
        closeLease();
        log.expire(now);
        log.advance(limit, now);
        log.addOrOwe(permits, mostOwed, now);
        newestArrival = 0;
        full = null;
    }

    @Override
    public synchronized void clear() {
        closeLease();
        log.clear();
        newestArrival = 0;
        full = null;
    }

    @Override
    public synchronized void refund(int permits, long takenAt) {
        closeLease();
        log.remove(permits, takenAt == newestArrival ? Math.max(takenAt, log.newest()) : takenAt);
        newestArrival = 0;
        full = null;
    }

    /** Errs high by at most the permits of W / 100. */
    @Override
    public synchronized long used(long now) {
        closeLease();
        log.expire(now);
        return log.used();
    }

    @Override
    public synchronized Optional<Allowance> allowance(Call call) {
        long used = used(call.nanos());
        // Permits that come back to a debt only repay it.
        long next = log.isInDebt() ? Math.max(0, used - Math.max(1, log.capacity())) : 0;
        long wait = used == 0 ? 0 : log.timeOf(next) + log.windowNanos() - call.nanos();
        return Optional.of(new Allowance(Math.max(0, log.capacity() - used), Duration.ofNanos(Math.max(0, wait))));
    }

    @Override
    public synchronized Usage usage(long now) {
        long used = used(now);
        long window = log.windowNanos();
        if (log.isInDebt()) {
            long repaid = log.timeOf(used - 1) + window;
            return new Usage(log.capacity(), log.capacity(), repaid, Math.max(window, repaid - now));
        }
        return used == 0 ? Usage.IDLE : new Usage(used, log.capacity(), log.newest() + window, window);
    }

    @Override
    public int bytes() {
        return BYTES + log.bytes() + (lease == null ? 0 : StripedPermits.BYTES);
    }

    private record Full(Limit limit, long until) {

        @SuppressWarnings("ReferenceEquality") // A guard passes the same instance until its rule changes.
        boolean holdsFor(Limit other) {
            return limit == other;
        }
    }
}
