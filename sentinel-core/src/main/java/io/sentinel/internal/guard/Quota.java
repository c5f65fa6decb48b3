package io.sentinel.internal.guard;

import io.sentinel.block.BlockException;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;

/** Where a rule's permits come from: one limiter, a limiter for each key, or a store that instances share. */
@FunctionalInterface
interface Quota {

    /** Takes the call's permits from the counter of {@code key}; a quota with one counter ignores the key. */
    Permit take(Call call, Object key, Limit limit);

    /** Makes the exception of one rule. */
    @FunctionalInterface
    interface Refusals {
        BlockException refuse(Call call, Object key, long retryAfterNanos);
    }

    static Quota of(Limiter limiter, Refusals refusals) {
        return (call, key, limit) -> {
            long answer = limiter.reserve(limit, call);
            return answer == 0 ? limiter : notAtOnce(answer, limiter, call, key, refusals);
        };
    }

    static Quota of(Counters<Limiter> limiters, Refusals refusals) {
        Limiter permanent = limiters.permanent();
        if (permanent != null) {
            return of(permanent, refusals);
        }
        return (call, key, limit) -> {
            while (true) {
                Limiter limiter = limiters.get(key, call.nanos());
                long answer = limiter.reserve(limit, call);
                Permit permit = answer == 0 ? limiter : notAtOnce(answer, limiter, call, key, refusals);
                if (limiters.confirm(limiter, call.nanos())) {
                    return permit;
                }
                permit.cancel(call);
            }
        };
    }

    private static Permit notAtOnce(long answer, Limiter limiter, Call call, Object key, Refusals refusals) {
        if (answer < 0) {
            return new Permit.Refused(refusals.refuse(call, key, Limiter.retryAfterNanos(answer)));
        }
        return new Permit.Delayed(
                answer, new Permits.Slot(limiter, call.nanos() + answer), refusals.refuse(call, key, 0));
    }
}
