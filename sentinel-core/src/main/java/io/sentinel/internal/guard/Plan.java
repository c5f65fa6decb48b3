package io.sentinel.internal.guard;

import io.sentinel.internal.limit.Forgettable;
import io.sentinel.metric.RuleUse;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The guards of one resource under one {@link Policy}. Immutable, and replaced whole when the rules change. */
public final class Plan {

    private final Policy policy;
    private final Guard[] guards;
    private final List<Guard> serverGuards;
    private final KeptState state;

    Plan(Policy policy, Guard[] guards, List<Guard> serverGuards, KeptState state) {
        this.serverGuards = serverGuards;
        this.policy = policy;
        this.guards = guards;
        this.state = state;
    }

    /** Asks the guards in order until one refuses. A guard that fails is reported and passed over. */
    public Permit reserve(Call call) {
        Permit held = Permit.FREE;
        for (Guard guard : guards) {
            try {
                held = Permits.and(held, guard.reserve(call), call);
            } catch (Throwable fault) {
                policy.services().faults().report(guard, fault);
            }
            if (held instanceof Permit.Refused) {
                break;
            }
        }
        return held;
    }

    /** The guards that are left to ask when a call arrives that this plan has already admitted as {@code outbound}. */
    public Plan after(@Nullable Call outbound) {
        if (outbound == null) {
            return this;
        }
        List<Guard> left = new ArrayList<>();
        for (Guard guard : guards) {
            if (guard instanceof ShadowGuard shadow) {
                left.add(new ShadowGuard(shadow.plan().after(outbound), shadow.services()));
            } else if (serverGuards.contains(guard)
                    || (guard instanceof FlowGuard flow && !flow.charges(outbound))
                    || (guard instanceof ParamGuard parameter && parameter.readsRequest())) {
                left.add(guard);
            }
        }
        return new Plan(policy, left.toArray(Guard[]::new), serverGuards, state);
    }

    @SuppressWarnings("ReferenceEquality") // Each reload makes a new policy.
    public boolean follows(Policy other) {
        return policy == other;
    }

    /** See {@link Forgettable#worth}. */
    public double worth(long now) {
        Plan shadow = shadow();
        return Math.max(state.worth(now), shadow == null ? 0 : shadow.worth(now));
    }

    /** The breakers that can refuse calls. */
    public List<CircuitBreaker> breakers() {
        return state.states()
                .filter(CircuitBreaker.class::isInstance)
                .map(CircuitBreaker.class::cast)
                .toList();
    }

    public Stream<RuleUse> uses(long now) {
        Plan shadow = shadow();
        return shadow == null ? state.uses(now) : Stream.concat(state.uses(now), shadow.uses(now));
    }

    @Nullable
    Plan shadow() {
        return guards.length > 0 && guards[guards.length - 1] instanceof ShadowGuard guard ? guard.plan() : null;
    }

    KeptState state() {
        return state;
    }
}
