package io.sentinel.internal.guard;

import io.sentinel.internal.breaker.Breaker;
import io.sentinel.internal.breaker.Thresholds;
import io.sentinel.internal.rule.Matches;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One degrade rule on one resource. */
final class BreakerGuard implements Guard {
    private final Thresholds thresholds;
    private final Counters<Breaker> breakers;

    /** Null if the rule applies to every origin. */
    private final @Nullable Predicate<String> origins;

    private BreakerGuard(Thresholds thresholds, Counters<Breaker> breakers, @Nullable Predicate<String> origins) {
        this.thresholds = thresholds;
        this.breakers = breakers;
        this.origins = origins;
    }

    static void addTo(PlanBuilder plan, Matches<DegradeRule> rules) {
        Set<String> named = Origins.namedBy(rules);
        SentinelListener listener = plan.services().listeners();
        for (DegradeRule rule : rules.all()) {
            Thresholds thresholds = new Thresholds(rule);
            Counters<Breaker> breakers = plan.counters(
                    rule,
                    rule,
                    rule.isRegex() || rule.getResource().equals(DegradeRule.ANY_RESOURCE),
                    Origins.coversEachOther(rule),
                    debt -> new Breaker(thresholds, debt, listener));
            Breaker existing = breakers.existing();
            if (existing != null) {
                existing.follow(thresholds);
            }
            plan.add(PlanBuilder.Stage.LOCAL, new BreakerGuard(thresholds, breakers, Origins.coveredBy(rule, named)));
        }
    }

    static Object identity(DegradeRule rule) {
        return List.of(
                RuleType.DEGRADE,
                rule.getResource(),
                rule.isRegex(),
                rule.getLimitApp(),
                rule.grade(),
                rule.getStatIntervalMs());
    }

    boolean covers(Call call) {
        return origins == null || origins.test(call.caller().origin());
    }

    @Override
    public Permit reserve(Call call) {
        if (!covers(call)) {
            return Permit.FREE;
        }
        while (true) {
            Breaker breaker = breakers.get(call.caller().origin(), call.nanos());
            breaker.follow(thresholds);
            Permit permit = breaker.reserve(call);
            if (breakers.confirm(breaker, call.nanos())) {
                return permit;
            }
            permit.cancel(call);
        }
    }
}
