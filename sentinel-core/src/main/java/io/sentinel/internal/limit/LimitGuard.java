package io.sentinel.internal.limit;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.internal.keys.AddressKey;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.WhenMissing;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One limit on one resource. A subclass finds the key that a call is counted by. */
abstract class LimitGuard implements ChainGuard {

    final LimitSpec spec;
    final ResourceState<Limiter> limiters;
    final PermitSource permits;

    /** That of the spec, which a call then need not load. */
    final Limit limit;

    /** Null if the rule applies to every origin. */
    private final @Nullable Predicate<String> origins;

    LimitGuard(LimitSpec spec, ResourceState<Limiter> limiters, PermitSource permits, Set<String> namedOrigins) {
        this.spec = spec;
        this.limiters = limiters;
        this.permits = permits;
        this.limit = spec.limit();
        this.origins = spec.coverage().originFilter(namedOrigins);
    }

    final boolean coversOriginOf(Call call) {
        return origins == null
                || origins.test(call.caller().origin())
                || (lacksOrigin(call) && spec.whenMissing() != WhenMissing.SKIP);
    }

    /** Whether the rule counts each origin apart, and the call has none. */
    final boolean lacksOrigin(Call call) {
        return origins != null
                && call.caller().origin().isEmpty()
                && spec.coverage().isForEachOther();
    }

    /** Refuses a call that lacks its key. There is no time to retry. */
    final Permit refuseAsMissing(Call call, AddressKey key) {
        return new Permit.Refused(spec.refusals().refuse(call, key, 0));
    }

    /**
     * What is left of a rule on other origins for the arrival of a call that was charged without an origin on its way
     * out. An origin that it arrives with has not been charged.
     */
    final ChainGuard forArrivalWithOrigin() {
        return call -> lacksOrigin(call) ? Permit.FREE : reserve(call);
    }

    @Override
    public final boolean hasState() {
        return limiters.existing() != null;
    }

    @Override
    public final Stream<RuleUse> uses(long now) {
        return Stream.of(
                limiters.use(spec.rule(), now, (rule, limiter) -> new RuleUse.Permits(rule, limiter.used(now))));
    }
}
