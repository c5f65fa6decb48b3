package io.sentinel.internal.guard;

import io.sentinel.block.FlowException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.limit.ConcurrencyCap;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.limit.Meter;
import io.sentinel.internal.limit.Pacer;
import io.sentinel.internal.limit.SlidingWindow;
import io.sentinel.internal.limit.WarmUp;
import io.sentinel.internal.overload.AdaptiveCap;
import io.sentinel.internal.rule.Matches;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Caller;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One flow rule on one resource. */
final class FlowGuard implements Guard {

    /** A prioritized call borrows a permit that comes back within this time. */
    private static final long BORROW_NANOS = 500 * EngineClock.MILLISECOND;

    private final Quota quota;
    private final Limit limit;
    private final Limit prioritizedLimit;

    /** Null if the rule applies to every origin. */
    private final @Nullable Predicate<String> origins;

    /** Null if the rule applies to every entrance. */
    private final @Nullable String entrance;

    /** A chain rule measures all origins together, also those that it may not refuse. */
    private final @Nullable Counters<Limiter> chain;

    private FlowGuard(FlowRule rule, Quota quota, @Nullable Counters<Limiter> limiters, Set<String> namedOrigins) {
        this.quota = quota;
        this.limit = limitOf(rule);
        boolean mayBorrow = rule.grade() == FlowRule.Grade.RATE && rule.behavior() == FlowRule.Behavior.REJECT;
        this.prioritizedLimit = mayBorrow ? limit.waitingUpTo(BORROW_NANOS) : limit;
        this.origins = Origins.coveredBy(rule, namedOrigins);
        boolean chained = rule.strategy() == FlowRule.Strategy.CHAIN;
        this.entrance = chained ? rule.getRefResource() : null;
        this.chain = chained && !rule.behavior().queues() ? limiters : null;
    }

    @Override
    public Permit reserve(Call call) {
        Caller caller = call.caller();
        if (!coversEntranceOf(caller)) {
            return Permit.FREE;
        }
        if (origins == null || origins.test(caller.origin())) {
            return quota.take(call, caller.origin(), call.prioritized() ? prioritizedLimit : limit);
        }
        return chain == null ? Permit.FREE : charge(chain, call);
    }

    private Permit charge(Counters<Limiter> limiters, Call call) {
        while (true) {
            Limiter limiter = limiters.get("", call.nanos());
            limiter.charge(limit, call.count(), call.nanos());
            if (limiters.confirm(limiter, call.nanos())) {
                return limiter;
            }
            limiter.cancel(call);
        }
    }

    boolean charges(Call call) {
        Caller caller = call.caller();
        return coversEntranceOf(caller) && (origins == null || origins.test(caller.origin()) || chain != null);
    }

    private boolean coversEntranceOf(Caller caller) {
        return entrance == null || entrance.equals(caller.entrance()) || entrance.equals(caller.context());
    }

    /** Adds the rules for single origins first, and those for every caller after them. */
    static void addTo(PlanBuilder plan, Matches<FlowRule> matches, Meters meters) {
        if (matches.all().isEmpty()) {
            return;
        }
        List<FlowRule> rules = matches.all().stream()
                .sorted(Comparator.comparing(FlowRule::isRegex).thenComparing(Origins::coversAll))
                .toList();
        Set<String> namedOrigins = Origins.namedBy(matches);
        rules.forEach(rule -> addTo(plan, rule, namedOrigins, meters));
    }

    private static void addTo(PlanBuilder plan, FlowRule rule, Set<String> namedOrigins, Meters meters) {
        Quota.Refusals refusals =
                (call, origin, retryAfterNanos) -> new FlowException(call.resource(), rule, retryAfterNanos);
        if (rule.isAdaptive()) {
            Counters<AdaptiveCap> caps = plan.counters(rule, rule, rule.isRegex(), false, debt -> new AdaptiveCap());
            plan.add(
                    PlanBuilder.Stage.LOCAL,
                    new FlowGuard(rule, new AdaptiveQuota(caps, refusals), null, namedOrigins));
            return;
        }
        // A rule that gives way to its own resource is a direct one, and only a direct one is exact.
        boolean related =
                rule.strategy() == FlowRule.Strategy.RELATE && !plan.resource().equals(rule.getRefResource());
        Meter meter = related ? meters.of(rule) : null;
        int coldFactor = plan.services().settings().coldFactor();
        Counters<Limiter> limiters =
                plan.limiters(rule, rule, isPerOrigin(rule), () -> limiterOf(rule, meter, coldFactor));
        boolean shared = rule.isClusterMode()
                && rule.strategy() != FlowRule.Strategy.RELATE
                && rule.behavior() == FlowRule.Behavior.REJECT;
        plan.addLimit(
                new PlanBuilder.LimitRule(rule, rule.behavior().queues(), shared, rule.getClusterConfig()),
                limiters,
                refusals,
                quota -> new FlowGuard(rule, quota, limiters, namedOrigins));
    }

    static Object identity(FlowRule rule) {
        return Arrays.asList(
                RuleType.FLOW,
                rule.isRegex(),
                rule.getResource(),
                rule.getLimitApp(),
                rule.grade(),
                rule.isAdaptive(),
                rule.strategy(),
                rule.strategy() == FlowRule.Strategy.DIRECT ? null : rule.getRefResource(),
                rule.behavior(),
                rule.getIntervalSec(),
                rule.behavior().warmsUp() ? rule.getWarmUpPeriodSec() : 0);
    }

    /** A rule for {@code other} counts each origin apart, but a queue is always one queue. */
    private static boolean isPerOrigin(FlowRule rule) {
        return Origins.coversEachOther(rule)
                && rule.strategy() == FlowRule.Strategy.DIRECT
                && !rule.behavior().queues();
    }

    private static Limit limitOf(FlowRule rule) {
        if (rule.grade() == FlowRule.Grade.CONCURRENCY) {
            return Limit.concurrency(rule.getCount());
        }
        Limit rate = Limit.rate(rule.getCount(), rule.getIntervalSec() * EngineClock.SECOND);
        return rule.behavior().queues()
                ? rate.waitingUpTo(rule.getMaxQueueingTimeMs() * EngineClock.MILLISECOND)
                : rate;
    }

    private static Limiter limiterOf(FlowRule rule, @Nullable Meter related, int coldFactor) {
        Limiter limiter;
        if (rule.behavior().queues()) {
            limiter = new Pacer();
        } else if (related != null) {
            limiter = related.follower();
        } else {
            limiter = rule.grade() == FlowRule.Grade.RATE ? new SlidingWindow() : new ConcurrencyCap();
        }
        return rule.behavior().warmsUp()
                ? new WarmUp(
                        limiter,
                        rule.getWarmUpPeriodSec() * EngineClock.SECOND,
                        coldFactor,
                        related == null ? null : related::passed)
                : limiter;
    }
}
