package io.sentinel.internal.guard;

import io.sentinel.block.ParamFlowException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Faults;
import io.sentinel.internal.limit.ConcurrencyCap;
import io.sentinel.internal.limit.Forgettable;
import io.sentinel.internal.limit.KeyTable;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.limit.Pacer;
import io.sentinel.internal.limit.TokenBucket;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One hot-parameter or gateway rule on one resource. */
final class ParamGuard implements Guard {

    private final Function<Call, @Nullable Object> parameter;
    private final boolean readsRequest;
    private final Quota quota;
    private final Faults faults;
    private final Limit limit;
    private final Map<Object, Limit> exceptions = new HashMap<>();

    private ParamGuard(ParamFlowRule rule, Quota quota, Faults faults) {
        this.parameter = Parameters.readerFor(rule);
        this.readsRequest = rule.getParamItem() != null;
        this.quota = quota;
        this.faults = faults;
        this.limit = limitOf(rule, rule.getCount());
        for (ParamFlowItem item : rule.getParamFlowItemList()) {
            exceptions.put(item.value(), limitOf(rule, Objects.requireNonNull(item.getCount())));
        }
    }

    @Override
    public Permit reserve(Call call) {
        Object value = Parameters.keyOf(parameter.apply(call));
        if (value == null) {
            return Permit.FREE;
        }
        // Most values are one of these, and ruling them out of an interface is slow.
        if (value instanceof String || value instanceof Number) {
            return take(call, value);
        }
        if (value instanceof Collection<?> values) {
            return takeAll(call, values.stream());
        }
        return value.getClass().isArray()
                ? takeAll(call, IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)))
                : take(call, value);
    }

    /** Whether the rule counts by a part of the request, which only a server has. */
    boolean readsRequest() {
        return readsRequest;
    }

    private Permit take(Call call, Object key) {
        return quota.take(call, key, exceptions.isEmpty() ? limit : exceptions.getOrDefault(key, limit));
    }

    /** Charges all of the elements or none. */
    private Permit takeAll(Call call, Stream<?> elements) {
        Permit held = Permit.FREE;
        try {
            for (Iterator<?> each = elements.iterator(); each.hasNext() && !(held instanceof Permit.Refused); ) {
                Object key = Parameters.keyOf(each.next());
                held = key == null ? held : Permits.and(held, take(call, key), call);
            }
        } catch (Throwable fault) {
            // The elements are the user's code; what was taken before one of them threw must still be released.
            faults.report(this, fault);
        }
        return held;
    }

    static void addTo(PlanBuilder plan, List<GatewayFlowRule> gatewayRules, List<ParamFlowRule> paramRules) {
        if (gatewayRules.isEmpty() && paramRules.isEmpty()) {
            return;
        }
        List<ParamFlowRule> rules = Stream.concat(
                        gatewayRules.stream().map(ParamGuard::asParamRule), paramRules.stream())
                .distinct()
                .toList();
        List<Forgettable> states = plan.states(
                ParamFlowRule.class,
                rules,
                ParamGuard::identity,
                rule -> new KeyTable<>(plan.services().settings().maxKeysPerRule(), limiterFor(rule)));
        for (int i = 0; i < rules.size(); i++) {
            ParamFlowRule rule = rules.get(i);
            plan.addLimit(
                    new PlanBuilder.LimitRule(
                            rule, queues(rule), rule.isClusterMode() && !queues(rule), rule.getClusterConfig()),
                    states.get(i),
                    (call, key, retryAfterNanos) ->
                            new ParamFlowException(call.resource(), Parameters.textOf(key), rule, retryAfterNanos),
                    quota -> new ParamGuard(rule, quota, plan.services().faults()));
        }
    }

    private static ParamFlowRule asParamRule(GatewayFlowRule rule) {
        ParamFlowRule converted = new ParamFlowRule(rule.getResource())
                .setShadow(rule.isShadow())
                .setClusterMode(rule.isClusterMode())
                .setClusterConfig(rule.getClusterConfig())
                .setParamItem(rule.getParamItem())
                .setGrade(rule.getGrade())
                .setCount(rule.getCount())
                .setDurationInSec(rule.getIntervalSec())
                .setBurstCount(rule.getBurst())
                .setControlBehavior(rule.getControlBehavior())
                .setMaxQueueingTimeMs(rule.getMaxQueueingTimeoutMs());
        return rule.source()
                .map(owner -> RuleType.PARAM_FLOW.copy(converted, owner))
                .orElse(converted);
    }

    private static Object identity(ParamFlowRule rule) {
        return Arrays.asList(
                rule.getResource(),
                rule.getParamIdx(),
                rule.getParamItem(),
                rule.getGrade(),
                queues(rule),
                rule.getDurationInSec());
    }

    private static boolean queues(ParamFlowRule rule) {
        return rule.getGrade() == RuleConstant.FLOW_GRADE_QPS
                && rule.getControlBehavior() == RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER;
    }

    private static Supplier<Limiter> limiterFor(ParamFlowRule rule) {
        if (rule.getGrade() == RuleConstant.FLOW_GRADE_THREAD) {
            return ConcurrencyCap::new;
        }
        return queues(rule) ? Pacer::new : TokenBucket::new;
    }

    private static Limit limitOf(ParamFlowRule rule, double count) {
        if (rule.getGrade() == RuleConstant.FLOW_GRADE_THREAD) {
            return Limit.concurrency(count);
        }
        // These rules queue for less than their maximum, where flow rules queue for up to it.
        return Limit.bucket(count, rule.getDurationInSec() * EngineClock.SECOND, rule.getBurstCount())
                .waitingUpTo(Math.max(0, rule.getMaxQueueingTimeMs() * EngineClock.MILLISECOND - 1));
    }
}
