package io.sentinel.internal.limit;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.metric.RuleUse;
import io.sentinel.spi.Call;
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
        return origins == null || origins.test(call.caller().origin());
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
