package io.sentinel.internal.guard;

import io.sentinel.internal.overload.AdaptiveCap;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The guards of one resource under one {@link Policy}. It is immutable and owns no state, so it can be dropped and
 * compiled again at any time.
 */
public final class Plan {

    private final Policy policy;
    private final Guard[] guards;
    private final List<Guard> serverGuards;
    private final List<Counters<?>> counters;

    Plan(Policy policy, Guard[] guards, List<Guard> serverGuards, List<Counters<?>> counters) {
        this.serverGuards = serverGuards;
        this.policy = policy;
        this.guards = guards;
        this.counters = counters;
    }

    /** Asks the guards in order until one refuses. A guard that fails is reported and passed over. */
    public Permit reserve(Call call) {
        Permit held = Permit.FREE;
        for (Guard guard : guards) {
            try {
                held = Permits.and(held, guard.reserve(call), call);
            } catch (Throwable fault) {
                try {
                    policy.services().faults().report(guard, fault);
                } catch (StackOverflowError noRoomToReport) {
                    // What the call holds must still reach its entry.
                }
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
                    || (guard instanceof BreakerGuard breaker && !breaker.covers(outbound))
                    || (guard instanceof ParamGuard parameter && !parameter.couldCharge(outbound))) {
                left.add(guard);
            }
        }
        return new Plan(policy, left.toArray(Guard[]::new), serverGuards, counters);
    }

    @SuppressWarnings("ReferenceEquality") // Each reload makes a new policy.
    public boolean follows(Policy other) {
        return policy == other;
    }

    /** Whether a rule for many resources has state for this one. */
    public boolean hasState() {
        return withShadow().anyMatch(each -> each.existing() != null);
    }

    /** The breakers that can refuse calls, without those of a rule that has one for each origin. */
    public List<CircuitBreaker> breakers(long now) {
        return counters.stream()
                .filter(each -> each.rule() instanceof DegradeRule)
                .flatMap(each -> each.whole(now).stream())
                .map(CircuitBreaker.class::cast)
                .toList();
    }

    public Stream<RuleUse> uses(long now) {
        return withShadow().map(each -> each.use(now));
    }

    /** The status of the lowest of the adaptive rules. */
    public Optional<AdaptiveStatus> adaptiveStatus(long now) {
        return counters.stream()
                .flatMap(each -> each.rule() instanceof FlowRule rule && rule.isAdaptive()
                        ? each.whole(now).map(cap -> ((AdaptiveCap) cap).status((int) rule.getCount(), now)).stream()
                        : Stream.empty())
                .min(Comparator.comparingInt(AdaptiveStatus::limit));
    }

    private Stream<Counters<?>> withShadow() {
        return guards.length > 0 && guards[guards.length - 1] instanceof ShadowGuard shadow
                ? Stream.concat(counters.stream(), shadow.plan().counters.stream())
                : counters.stream();
    }
}
