package io.sentinel.internal.algorithm;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import java.util.Optional;

/** The limiter of a key that has come back after an eviction. Its limit is lower by what the key still owes. */
final class IndebtedLimiter extends Limiter {
    private static final int BYTES = 96;

    private final Limiter limiter;
    private volatile Debt debt;

    /** When a debt that was forgiven runs out. Until then the sketch still has it, so this state must stay. */
    private volatile long forgivenUntil;

    /** That of the latest limit, before the debt is taken off. */
    private volatile long capacity;

    IndebtedLimiter(Limiter limiter, Debt debt) {
        this.limiter = limiter;
        this.debt = debt;
    }

    @Override
    public long reserve(Limit limit, int permits, long now) {
        return hinted(limiter.reserve(lessDebt(limit, now), permits, now), limit, permits, now);
    }

    @Override
    long overdraw(Limit limit, int permits, long now) {
        return hinted(limiter.overdraw(lessDebt(limit, now), permits, now), limit, 1, now);
    }

    private Limit lessDebt(Limit limit, long now) {
        capacity = limit.capacity();
        long owed = debt.at(now, limit.capacity());
        return owed == 0 ? limit : limit.withCapacity(limit.capacity() - owed);
    }

    /** A refused call may pass as soon as a part of the debt has run out. */
    private long hinted(long answer, Limit limit, int permits, long now) {
        long next = debt.nextReturn(now);
        if (answer >= 0 || next == Long.MAX_VALUE || Math.max(1, permits) > limit.capacity()) {
            return answer;
        }
        return refusedFor(answer == REFUSED ? next - now : Math.min(next - now, retryAfterNanos(answer)));
    }

    @Override
    public void charge(Limit limit, int permits, long now) {
        limiter.charge(lessDebt(limit, now), permits, now);
    }

    @Override
    public void settle(Limit limit, long permits, long mostOwed, long now) {
        limiter.settle(lessDebt(limit, now), permits, mostOwed, now);
    }

    @Override
    public void clear() {
        forgivenUntil = Math.max(forgivenUntil, debt.lastReturn());
        debt = Debt.NONE;
        limiter.clear();
    }

    @Override
    public void refund(int permits, long takenAt) {
        limiter.refund(permits, takenAt);
    }

    @Override
    public long used(long now) {
        // Before its first call, it knows no capacity.
        return limiter.used(now) + debt.at(now, capacity == 0 ? Integer.MAX_VALUE : capacity);
    }

    @Override
    public Optional<Allowance> allowance(Call call) {
        return limiter.allowance(call);
    }

    /** The debt is left out, as the sketch still has it. */
    @Override
    public Usage usage(long now) {
        Usage own = limiter.usage(now);
        if (own.isIdle() && now < forgivenUntil) {
            return Usage.LEARNED;
        }
        return own.permits() == 0 ? own : new Usage(own.permits(), capacity, own.untilNanos(), own.windowNanos());
    }

    @Override
    public int bytes() {
        return BYTES + limiter.bytes();
    }
}
