package io.sentinel.internal.limit;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One flow rule on one resource. */
final class FlowGuard extends LimitGuard {

    /** A prioritized call borrows a permit that comes back within this time. */
    private static final long BORROW_NANOS = 500 * EngineClock.MILLISECOND;

    private final Limit prioritizedLimit;

    /** Null if the rule applies to every entrance. */
    private final @Nullable String entrance;

    FlowGuard(LimitSpec spec, ResourceState<Limiter> limiters, PermitSource permits, Set<String> namedOrigins) {
        super(spec, limiters, permits, namedOrigins);
        Algorithm algorithm = spec.algorithm();
        boolean mayBorrow = algorithm.kind() == Algorithm.Kind.SLIDING_WINDOW && algorithm.warmUpSeconds() == 0;
        this.prioritizedLimit = mayBorrow ? limit.waitingUpTo(BORROW_NANOS) : limit;
        this.entrance = spec.entrance();
    }

    @Override
    public Permit reserve(Call call) {
        if (!coversEntranceOf(call)) {
            return Permit.FREE;
        }
        if (coversOriginOf(call)) {
            return permits.take(call, call.caller().origin(), call.prioritized() ? prioritizedLimit : limit);
        }
        return measuresAllOrigins() ? limiters.reserve(call, "", limit, FlowGuard::charge) : Permit.FREE;
    }

    private static Permit charge(Limiter limiter, Call call, Object key, Limit limit) {
        limiter.charge(limit, call.count(), call.nanos());
        return limiter;
    }

    @Override
    public @Nullable ChainGuard after(Call outbound) {
        return coversEntranceOf(outbound) && (coversOriginOf(outbound) || measuresAllOrigins()) ? null : this;
    }

    /** A chain rule measures all origins together, also those that it may not refuse. */
    private boolean measuresAllOrigins() {
        return entrance != null && !spec.algorithm().queues();
    }

    private boolean coversEntranceOf(Call call) {
        return entrance == null
                || entrance.equals(call.caller().entrance())
                || entrance.equals(call.caller().context());
    }
}
