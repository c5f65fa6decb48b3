package io.sentinel.internal.breaker;

import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.metric.RuleUse;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Permit;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One degrade rule on one resource. */
final class BreakerGuard implements ChainGuard {

    private final BreakerSpec spec;
    private final ResourceState<Breaker> breakers;

    /** Null if the rule applies to every origin. */
    private final @Nullable Predicate<String> origins;

    BreakerGuard(BreakerSpec spec, ResourceState<Breaker> breakers, Set<String> namedOrigins) {
        this.spec = spec;
        this.breakers = breakers;
        this.origins = spec.coverage().originFilter(namedOrigins);
        Breaker existing = breakers.existing();
        if (existing != null) {
            existing.follow(spec);
        }
    }

    @Override
    public Permit reserve(Call call) {
        return covers(call) ? breakers.reserve(call, call.caller().origin(), spec, BreakerGuard::reserve) : Permit.FREE;
    }

    private static Permit reserve(Breaker breaker, Call call, Object origin, BreakerSpec spec) {
        breaker.follow(spec);
        return breaker.reserve(call);
    }

    private boolean covers(Call call) {
        return origins == null || origins.test(call.caller().origin());
    }

    @Override
    public @Nullable ChainGuard after(Call outbound) {
        return covers(outbound) ? null : this;
    }

    @Override
    public boolean hasState() {
        return breakers.existing() != null;
    }

    @Override
    public Stream<RuleUse> uses(long now) {
        return Stream.of(breakers.use(
                spec.rule(),
                now,
                (rule, breaker) ->
                        new RuleUse.Breaker(rule, breaker.currentState().name())));
    }

    @Override
    public Optional<CircuitBreaker> breaker(long now) {
        return breakers.whole(now).map(Function.identity());
    }
}
