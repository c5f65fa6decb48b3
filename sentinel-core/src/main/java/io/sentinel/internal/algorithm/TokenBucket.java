package io.sentinel.internal.algorithm;

import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The limit of one hot-parameter value, small enough to keep for hundreds of thousands of them.
 *
 * <p><b>Invariant.</b> Between two refills, which are more than one interval apart, at most {@code count + burst}
 * permits are taken. A refill adds {@code count} for each interval that has passed. The first interval starts with
 * the value's first call.
 *
 * <p><b>Example.</b> At 5 a day, a key that is first used on Monday at noon gets five calls until Tuesday at noon.
 */
public final class TokenBucket extends Limiter {

    private static final int BYTES = 72;

    private long spent;
    private long refilledAt;
    private @Nullable Limit latest;

    // The state before the latest refill, which comes back if the call that caused that refill is refunded.
    private long spentBefore;
    private long refilledBefore;

    @Override
    public synchronized long reserve(Limit limit, int permits, long now) {
        if (permits > limit.capacity() || limit.capacity() == 0) {
            return REFUSED;
        }
        boolean refill = spent == 0 || now - refilledAt > limit.intervalNanos();
        long stillSpent = refill ? spentAfterRefill(limit, now) : spent;
        long missing = stillSpent + permits - limit.capacity();
        if (missing > 0) {
            long needed = Math.min(spent, limit.capacity()) + permits - limit.capacity();
            return refusedFor(refilledAt + Math.max(limit.intervalNanos() + 1, limit.nanosFor(needed)) - now);
        }
        if (refill) {
            spentBefore = spent;
            refilledBefore = refilledAt;
            refilledAt = now;
        } else {
            refilledBefore = 0;
        }
        spent = stillSpent + permits;
        latest = limit;
        return 0;
    }

    @Override
    synchronized long overdraw(Limit limit, int permits, long now) {
        long answer = reserve(limit, 1, now);
        if (answer == 0) {
            spent += permits - 1;
        }
        return answer;
    }

    private long spentAfterRefill(Limit limit, long now) {
        long earned = (long) (Math.max(0, now - refilledAt) * limit.count() / limit.intervalNanos());
        return Math.max(0, Math.min(spent, limit.capacity()) - earned);
    }

    @Override
    public synchronized void refund(int permits, long takenAt) {
        if (takenAt == refilledAt && refilledBefore != 0) {
            spent = spentBefore;
            refilledAt = refilledBefore;
            refilledBefore = 0;
        } else if (takenAt >= refilledAt) {
            spent = Math.max(0, spent - permits);
        }
    }

    @Override
    public synchronized long used(long now) {
        return latest != null && now - refilledAt > latest.intervalNanos() ? spentAfterRefill(latest, now) : spent;
    }

    @Override
    public synchronized Optional<Allowance> allowance(Call call) {
        if (latest == null) {
            return Optional.empty();
        }
        long refill = refilledAt + latest.intervalNanos() - call.nanos();
        return Optional.of(new Allowance(
                Math.max(0, latest.capacity() - used(call.nanos())), Duration.ofNanos(Math.max(0, refill))));
    }

    @Override
    public synchronized Usage usage(long now) {
        long used = used(now);
        if (latest == null || used == 0) {
            return Usage.IDLE;
        }
        long earning = latest.nanosFor(Math.min(spent, latest.capacity()));
        return new Usage(
                used,
                latest.capacity(),
                refilledAt + 1 + Math.max(latest.intervalNanos(), earning),
                latest.intervalNanos());
    }

    @Override
    public int bytes() {
        return BYTES;
    }
}
