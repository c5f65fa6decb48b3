package io.sentinel.internal.guard;

import io.sentinel.block.ParamFlowException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Faults;
import io.sentinel.internal.keys.OriginKey;
import io.sentinel.internal.limit.ConcurrencyCap;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.limit.Pacer;
import io.sentinel.internal.limit.TokenBucket;
import io.sentinel.internal.rule.Matches;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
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

    /** Null if no value has a count of its own. */
    private final @Nullable SpecialValues specialValues;

    /** Null if the rule applies to every origin. */
    private final @Nullable Predicate<String> origins;

    private final boolean perOrigin;

    private ParamGuard(ParamFlowRule rule, Quota quota, Set<String> namedOrigins, Faults faults) {
        this.parameter = Parameters.readerFor(rule);
        this.readsRequest = rule.getParamItem() != null;
        this.quota = quota;
        this.faults = faults;
        this.limit = limitOf(rule, rule.getCount());
        this.specialValues =
                rule.getParamFlowItemList().isEmpty() ? null : new SpecialValues(rule, count -> limitOf(rule, count));
        this.origins = Origins.coveredBy(rule, namedOrigins);
        this.perOrigin = Origins.coversEachOther(rule);
    }

    @Override
    public Permit reserve(Call call) {
        Object value = covers(call) ? valueOf(call) : null;
        if (value == null) {
            return Permit.FREE;
        }
        // Most values are one of these, and ruling them out of an interface is slow.
        if (value instanceof String || value instanceof Number) {
            return take(call, value);
        }
        return value instanceof Collection<?> || value.getClass().isArray() ? takeAll(call, value) : take(call, value);
    }

    private boolean covers(Call call) {
        return origins == null || origins.test(call.caller().origin());
    }

    /** Whether the rule can have charged an outbound call, which has no request to read. */
    boolean couldCharge(Call outbound) {
        return !readsRequest && covers(outbound);
    }

    private @Nullable Object valueOf(Call call) {
        try {
            return Parameters.keyOf(parameter.apply(call));
        } catch (Throwable fault) {
            return unreadable(fault);
        }
    }

    /** A caller can cause this, as with a malformed query. Such calls share one limit, so that none escapes the rule. */
    private Object unreadable(Throwable fault) {
        faults.warnOnce("A hot-parameter rule cannot read a call's value, because of a "
                + fault.getClass().getName() + ". All such calls share one limit.");
        return Parameters.UNREADABLE;
    }

    private Permit take(Call call, Object value) {
        SpecialValues.Match special = specialValues == null ? null : specialValues.match(value);
        Object key = special == null ? value : special.key();
        return quota.take(
                call,
                perOrigin ? new OriginKey(call.caller().origin(), key) : key,
                special == null ? limit : special.limit());
    }

    /** Charges all of the elements or none. */
    private Permit takeAll(Call call, Object elements) {
        Permit held = Permit.FREE;
        for (Iterator<Object> each = keysIn(elements).iterator();
                each.hasNext() && !(held instanceof Permit.Refused); ) {
            held = Permits.and(held, take(call, each.next()), call);
        }
        return held;
    }

    /** The collection and its elements are the application's code, so they are read before anything is taken. */
    private List<Object> keysIn(Object elements) {
        List<Object> keys = new ArrayList<>();
        try {
            Stream<?> values = elements instanceof Collection<?> collection
                    ? collection.stream()
                    : IntStream.range(0, Array.getLength(elements)).mapToObj(i -> Array.get(elements, i));
            values.forEachOrdered(value -> {
                Object key = keyOf(value);
                if (key != null) {
                    keys.add(key);
                }
            });
        } catch (Throwable fault) {
            keys.add(unreadable(fault));
        }
        return keys;
    }

    private @Nullable Object keyOf(@Nullable Object element) {
        try {
            Object key = Parameters.keyOf(element);
            // An array equals only itself, so each fresh copy would get a limit of its own.
            return key != null && key.getClass().isArray() ? Arrays.deepToString(new Object[] {key}) : key;
        } catch (Throwable fault) {
            return unreadable(fault);
        }
    }

    static void addTo(PlanBuilder plan, List<GatewayFlowRule> gatewayRules, Matches<ParamFlowRule> paramRules) {
        Set<String> namedOrigins = Origins.namedBy(paramRules);
        gatewayRules.forEach(rule -> addTo(plan, rule, namedOrigins));
        paramRules.all().forEach(rule -> addTo(plan, rule, namedOrigins));
    }

    private static void addTo(PlanBuilder plan, Rule loaded, Set<String> namedOrigins) {
        ParamFlowRule rule = asParamRule(loaded);
        plan.addLimit(
                new PlanBuilder.LimitRule(
                        rule, queues(rule), rule.isClusterMode() && !queues(rule), rule.getClusterConfig()),
                plan.limiters(loaded, rule, true, limiterFor(rule)),
                (call, key, retryAfterNanos) -> new ParamFlowException(
                        call.resource(),
                        Parameters.textOf(key instanceof OriginKey both ? both.value() : key),
                        rule,
                        retryAfterNanos),
                quota -> new ParamGuard(
                        rule, quota, namedOrigins, plan.services().faults()));
    }

    private static ParamFlowRule asParamRule(Rule rule) {
        return rule instanceof GatewayFlowRule gateway ? converted(gateway) : (ParamFlowRule) rule;
    }

    private static ParamFlowRule converted(GatewayFlowRule rule) {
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

    static Object identity(Rule loaded) {
        ParamFlowRule rule = asParamRule(loaded);
        return Arrays.asList(
                RuleType.PARAM_FLOW,
                rule.isRegex(),
                rule.getLimitApp(),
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
