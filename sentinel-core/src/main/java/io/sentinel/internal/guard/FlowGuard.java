package io.sentinel.internal.guard;

import io.sentinel.block.FlowException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Settings;
import io.sentinel.internal.adaptive.AdaptiveCap;
import io.sentinel.internal.limit.ConcurrencyCap;
import io.sentinel.internal.limit.Forgettable;
import io.sentinel.internal.limit.KeyTable;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.limit.Meter;
import io.sentinel.internal.limit.Pacer;
import io.sentinel.internal.limit.SlidingWindow;
import io.sentinel.internal.limit.WarmUp;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.spi.Call;
import io.sentinel.spi.Caller;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
    private final @Nullable Limiter chain;

    private FlowGuard(FlowRule rule, Quota quota, Forgettable state, Set<String> namedOrigins) {
        this.quota = quota;
        this.limit = limitOf(rule);
        boolean mayBorrow = rule.grade() == FlowRule.Grade.RATE && rule.behavior() == FlowRule.Behavior.REJECT;
        this.prioritizedLimit = mayBorrow ? limit.waitingUpTo(BORROW_NANOS) : limit;
        this.origins = switch (rule.getLimitApp()) {
            case RuleConstant.LIMIT_APP_DEFAULT -> null;
            case RuleConstant.LIMIT_APP_OTHER -> origin -> !origin.isEmpty() && !namedOrigins.contains(origin);
            default -> rule.getLimitApp()::equals;
        };
        boolean chained = rule.strategy() == FlowRule.Strategy.CHAIN;
        this.entrance = chained ? rule.getRefResource() : null;
        this.chain = chained && !rule.behavior().queues() ? (Limiter) state : null;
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
        if (chain == null) {
            return Permit.FREE;
        }
        chain.charge(limit, call.count(), call.nanos());
        return chain;
    }

    boolean charges(Call call) {
        Caller caller = call.caller();
        return coversEntranceOf(caller) && (origins == null || origins.test(caller.origin()) || chain != null);
    }

    private boolean coversEntranceOf(Caller caller) {
        return entrance == null || entrance.equals(caller.entrance()) || entrance.equals(caller.context());
    }

    /** Adds the rules for single origins first, and those for every caller after them. */
    static void addTo(PlanBuilder plan, String resource, List<FlowRule> unordered, Meters meters) {
        if (unordered.isEmpty()) {
            return;
        }
        List<FlowRule> rules = unordered.stream()
                .sorted(Comparator.comparing(FlowRule::isRegex)
                        .thenComparing(rule -> rule.getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT)))
                .toList();
        Set<String> namedOrigins = rules.stream()
                .map(FlowRule::getLimitApp)
                .filter(app -> !app.equals(RuleConstant.LIMIT_APP_DEFAULT) && !app.equals(RuleConstant.LIMIT_APP_OTHER))
                .collect(Collectors.toUnmodifiableSet());
        Settings settings = plan.services().settings();
        List<Forgettable> states = plan.states(FlowRule.class, rules, FlowGuard::identity, rule -> {
            if (rule.isAdaptive()) {
                return new AdaptiveCap();
            }
            // A rule that gives way to its own resource is a direct one, and only a direct one is exact.
            boolean related = rule.strategy() == FlowRule.Strategy.RELATE && !resource.equals(rule.getRefResource());
            Meter meter = related ? meters.of(rule) : null;
            Supplier<Limiter> factory = () -> limiterOf(rule, meter, settings.coldFactor());
            // An origin's window takes twice the room of a hot parameter's bucket.
            return isPerOrigin(rule)
                    ? new KeyTable<>(Math.max(1, settings.maxKeysPerRule() / 2), factory)
                    : factory.get();
        });
        for (int i = 0; i < rules.size(); i++) {
            FlowRule rule = rules.get(i);
            Forgettable state = states.get(i);
            if (state instanceof AdaptiveCap cap) {
                plan.add(PlanBuilder.Stage.LOCAL, new FlowGuard(rule, adaptiveQuota(rule, cap), cap, namedOrigins));
                continue;
            }
            boolean shared = rule.isClusterMode()
                    && rule.strategy() != FlowRule.Strategy.RELATE
                    && rule.behavior() == FlowRule.Behavior.REJECT;
            plan.addLimit(
                    new PlanBuilder.LimitRule(rule, rule.behavior().queues(), shared, rule.getClusterConfig()),
                    state,
                    (call, origin, retryAfterNanos) -> new FlowException(call.resource(), rule, retryAfterNanos),
                    quota -> new FlowGuard(rule, quota, state, namedOrigins));
        }
    }

    /** The found limit is asked first, so that it sees the whole demand. */
    private static Quota adaptiveQuota(FlowRule rule, AdaptiveCap cap) {
        Guard found = cap.limit().guard((call, limit) -> new FlowException(call.resource(), rule, 0));
        Quota ceiling = Quota.of(cap.ceiling(), (call, key, retry) -> new FlowException(call.resource(), rule, 0));
        return (call, key, limit) -> {
            Permit permit = found.reserve(call);
            return permit instanceof Permit.Refused
                    ? permit
                    : Permits.and(permit, ceiling.take(call, key, limit), call);
        };
    }

    private static Object identity(FlowRule rule) {
        return Arrays.asList(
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
        return rule.getLimitApp().equals(RuleConstant.LIMIT_APP_OTHER)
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
