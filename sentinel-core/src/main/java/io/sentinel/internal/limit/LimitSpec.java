package io.sentinel.internal.limit;

import io.sentinel.block.FlowException;
import io.sentinel.block.ParamFlowException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.access.OwnedCopies;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.cluster.Sharing;
import io.sentinel.internal.engine.Coverage;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.Spec;
import io.sentinel.internal.keys.OriginKey;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.rule.WhenMissing;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A flow, hot-parameter or gateway rule: what it covers, what it counts by, its algorithm, its threshold, and whether
 * instances share it.
 *
 * @param rule the bean, only to show it
 * @param entrance the one entrance that a chain rule is about, or null
 * @param parameter what a hot-parameter or gateway rule counts by; null for a flow rule
 * @param specialValues null if no value has a threshold of its own
 * @param sharing null unless the rule is in cluster mode
 */
record LimitSpec(
        Rule rule,
        Coverage coverage,
        @Nullable String entrance,
        @Nullable Parameter parameter,
        boolean perKey,
        WhenMissing whenMissing,
        Algorithm algorithm,
        Limit limit,
        @Nullable SpecialValues specialValues,
        @Nullable Sharing sharing,
        PermitSource.RefusalFactory refusals)
        implements Spec {

    @Override
    public Object identity() {
        return Arrays.asList(coverage, entrance, parameter, algorithm);
    }

    static LimitSpec of(FlowRule rule) {
        Coverage coverage = Coverage.of(rule);
        String entrance = rule.strategy() == FlowRule.Strategy.CHAIN ? rule.getRefResource() : null;
        Algorithm algorithm = new Algorithm(
                kindOf(rule),
                rule.getIntervalSec(),
                rule.behavior().warmsUp() ? rule.getWarmUpPeriodSec() : 0,
                rule.strategy() == FlowRule.Strategy.RELATE ? rule.getRefResource() : null);
        // A rule for other origins counts each apart, but a queue is always one queue.
        boolean perOrigin =
                coverage.isForEachOther() && rule.strategy() == FlowRule.Strategy.DIRECT && !algorithm.queues();
        Limit limit = algorithm.isRate()
                ? Limit.rate(rule.getCount(), algorithm.intervalNanos())
                        .waitingUpTo(algorithm.queues() ? rule.getMaxQueueingTimeMs() * EngineClock.MILLISECOND : 0)
                : Limit.concurrency(rule.getCount());
        String name =
                String.join(":", "flow", algorithm.sharedName(), coverage.limitApp(), Objects.toString(entrance, ""));
        return new LimitSpec(
                rule,
                coverage,
                entrance,
                null,
                perOrigin,
                WhenMissing.of(rule.getWhenMissing()),
                algorithm,
                limit,
                null,
                rule.isClusterMode()
                        ? Sharing.of(rule, rule.getClusterConfig(), algorithm.isShareable() ? name : null, perOrigin)
                        : null,
                (call, origin, retryAfterNanos) -> new FlowException(call.resource(), rule, retryAfterNanos));
    }

    private static Algorithm.Kind kindOf(FlowRule rule) {
        if (rule.grade() == FlowRule.Grade.CONCURRENCY) {
            return rule.isAdaptive() ? Algorithm.Kind.ADAPTIVE_CONCURRENCY : Algorithm.Kind.CONCURRENCY;
        }
        return rule.behavior().queues() ? Algorithm.Kind.QUEUE : Algorithm.Kind.SLIDING_WINDOW;
    }

    static LimitSpec of(ParamFlowRule rule) {
        Coverage coverage = Coverage.of(rule);
        Parameter parameter = Parameter.of(rule);
        Algorithm algorithm = new Algorithm(kindOf(rule), rule.getDurationInSec(), 0, null);
        // These rules queue for less than their maximum, where flow rules queue for up to it.
        long maxWaitNanos = Math.max(0, rule.getMaxQueueingTimeMs() * EngineClock.MILLISECOND - 1);
        DoubleFunction<Limit> limitOf = count -> algorithm.isRate()
                ? Limit.bucket(count, algorithm.intervalNanos(), rule.getBurstCount())
                        .waitingUpTo(maxWaitNanos)
                : Limit.concurrency(count);
        String kind = coverage.isForAll() ? "param" : "param-from:" + coverage.limitApp();
        String name = String.join(":", kind, algorithm.sharedName(), parameter.sharedName());
        return new LimitSpec(
                rule,
                coverage,
                null,
                parameter,
                true,
                WhenMissing.of(rule.getWhenMissing()),
                algorithm,
                limitOf.apply(rule.getCount()),
                rule.getParamFlowItemList().isEmpty() ? null : new SpecialValues(rule.getParamFlowItemList(), limitOf),
                rule.isClusterMode()
                        ? Sharing.of(rule, rule.getClusterConfig(), algorithm.isShareable() ? name : null, true)
                        : null,
                (call, key, retryAfterNanos) -> new ParamFlowException(
                        call.resource(),
                        Parameter.textOf(key instanceof OriginKey both ? both.value() : key),
                        rule,
                        retryAfterNanos));
    }

    private static Algorithm.Kind kindOf(ParamFlowRule rule) {
        if (rule.getGrade() == RuleConstant.FLOW_GRADE_THREAD) {
            return Algorithm.Kind.CONCURRENCY;
        }
        return rule.getControlBehavior() == RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER
                ? Algorithm.Kind.QUEUE
                : Algorithm.Kind.TOKEN_BUCKET;
    }

    /** A gateway rule runs as a hot-parameter rule, which is also what its refusals carry. */
    static LimitSpec of(GatewayFlowRule rule) {
        ParamFlowRule converted = new ParamFlowRule(rule.getResource())
                .setShadow(rule.isShadow())
                .setClusterMode(rule.isClusterMode())
                .setClusterConfig(rule.getClusterConfig())
                .setParamItem(rule.getParamItem())
                .setWhenMissing(rule.getWhenMissing())
                .setGrade(rule.getGrade())
                .setCount(rule.getCount())
                .setDurationInSec(rule.getIntervalSec())
                .setBurstCount(rule.getBurst())
                .setControlBehavior(rule.getControlBehavior())
                .setMaxQueueingTimeMs(rule.getMaxQueueingTimeoutMs());
        return of(rule.source().map(owner -> OwnedCopies.of(converted, owner)).orElse(converted));
    }
}
