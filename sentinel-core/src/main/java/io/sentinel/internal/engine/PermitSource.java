package io.sentinel.internal.engine;

import io.sentinel.block.BlockException;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;

/** Where a rule's permits come from: one limiter, a limiter for each key, or a store that instances share. */
@FunctionalInterface
public interface PermitSource {

    /** Takes the call's permits from the counter of {@code key}; a source with one counter ignores the key. */
    Permit take(Call call, Object key, Limit limit);

    static PermitSource of(ResourceState<Limiter> limiters, RefusalFactory refusals) {
        ResourceState.Reservation<Limiter, Limit> reservation =
                (limiter, call, key, limit) -> take(limiter, call, key, limit, refusals);
        return (call, key, limit) -> limiters.reserve(call, key, limit, reservation);
    }

    /** Takes the call's permits from one limiter. */
    static Permit take(Limiter limiter, Call call, Object key, Limit limit, RefusalFactory refusals) {
        long answer = limiter.reserve(limit, call);
        return answer == 0 ? limiter : notAtOnce(answer, limiter, call, key, refusals);
    }

    private static Permit notAtOnce(long answer, Limiter limiter, Call call, Object key, RefusalFactory refusals) {
        if (answer < 0) {
            return new Permit.Refused(refusals.refuse(call, key, Limiter.retryAfterNanos(answer)));
        }
        return new Permit.Delayed(
                answer, new Permits.Slot(limiter, call.nanos() + answer), refusals.refuse(call, key, 0));
    }

    /** Makes the exception of one rule. */
    @FunctionalInterface
    interface RefusalFactory {
        BlockException refuse(Call call, Object key, long retryAfterNanos);
    }
}
