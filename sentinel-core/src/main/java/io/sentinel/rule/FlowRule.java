package io.sentinel.rule;

import static io.sentinel.rule.FieldType.FLAG;
import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.FieldType.NUMBER;
import static io.sentinel.rule.FieldType.RESOURCE;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Limits the rate or the concurrency of a resource.
 *
 * <pre>{@code
 * FlowRule.rate("search", 20);
 * FlowRule.rate("export", 100, Duration.ofDays(1)).forEachOtherOrigin();
 * FlowRule.concurrency("report", 4);
 * }</pre>
 */
public final class FlowRule extends AbstractRule {

    /** What is limited, in the order of the codes. */
    public enum Grade {
        CONCURRENCY,
        RATE
    }

    /** Whose traffic is measured, in the order of the codes. */
    public enum Strategy {
        /** The resource's own. */
        DIRECT,
        /** That of {@code refResource}, to which this resource gives way. */
        RELATE,
        /** The resource's own, but only what came in through the entrance {@code refResource}. */
        CHAIN
    }

    /** What happens as a rate is reached, in the order of the codes. */
    public enum Behavior {
        REJECT,
        WARM_UP,
        QUEUE,
        WARM_UP_QUEUE;

        public boolean warmsUp() {
            return this == WARM_UP || this == WARM_UP_QUEUE;
        }

        public boolean queues() {
            return this == QUEUE || this == WARM_UP_QUEUE;
        }
    }

    private static final FieldTable<FlowRule> FIELDS = new FieldTable<>("a flow rule", FlowRule::new).knownToAlibaba();

    static {
        String adaptive = " in an adaptive rule";
        FIELDS.summarize("grade", "count", "intervalSec");
        addTarget(FIELDS);
        FIELDS.section("limit");
        FIELDS.add("grade", LimitFields.GRADE, r -> r.grade, FlowRule::setGrade)
                .must(r -> !r.adaptive || r.grade == 0, "0 (concurrency)" + adaptive);
        LimitFields.addCount(FIELDS, NUMBER.atLeast(0), r -> r.count, FlowRule::setCount);
        FIELDS.add("intervalSec", INT.between(1, 86_400), r -> r.intervalSec, FlowRule::setIntervalSec)
                .shownWhen("grade", 1)
                .omittedAtDefault();
        FIELDS.add("adaptive", FLAG, r -> r.adaptive, FlowRule::setAdaptive)
                .shownWhen("grade", 0)
                .omittedAtDefault();
        FIELDS.add("controlBehavior", LimitFields.BEHAVIOR, r -> r.controlBehavior, FlowRule::setControlBehavior)
                .shownWhen("grade", 1);
        FIELDS.add("warmUpPeriodSec", INT.atLeast(1), r -> r.warmUpPeriodSec, FlowRule::setWarmUpPeriodSec)
                .onlyWhen("grade", 1)
                .onlyWhen("controlBehavior", 1, 3);
        FIELDS.add("maxQueueingTimeMs", INT.atLeast(1), r -> r.maxQueueingTimeMs, FlowRule::setMaxQueueingTimeMs)
                .label("maxWait")
                .onlyWhen("grade", 1)
                .onlyWhen("controlBehavior", 2, 3);
        addCallers(FIELDS)
                .must(r -> !r.getLimitApp().contains(","), "default, other or one origin, with a rule for each")
                .must(r -> !r.adaptive || !r.getLimitApp().equals("other"), "default or one origin" + adaptive);
        FIELDS.add("whenMissing", WhenMissing.FIELD, r -> r.whenMissing, FlowRule::setWhenMissing)
                .omittedAtDefault();
        FIELDS.add(
                        "strategy",
                        FieldType.code("STRATEGY_", "direct", "relate related", "chain"),
                        r -> r.strategy,
                        FlowRule::setStrategy)
                .must(r -> !r.adaptive || r.strategy == 0, "0 (direct)" + adaptive);
        FIELDS.add("refResource", RESOURCE, r -> r.refResource, FlowRule::setRefResource)
                .label("related", "strategy", 1)
                .label("entrance", "strategy", 2)
                .requiredIf(r -> r.strategy == 1, "the name of the related resource")
                .requiredIf(r -> r.strategy == 2, "the name of the entrance");
        FIELDS.section("cluster");
        FIELDS.add("clusterMode", FLAG, r -> r.clusterMode, FlowRule::setClusterMode)
                .must(r -> !r.adaptive || !r.clusterMode, "false" + adaptive);
        LimitFields.addClusterConfig(FIELDS, r -> r.clusterConfig, FlowRule::setClusterConfig);
        addShadow(FIELDS);
    }

    private int grade = RuleConstant.FLOW_GRADE_QPS;
    private double count;
    private int intervalSec = 1;
    private int strategy;
    private @Nullable String refResource;
    private int controlBehavior;
    private int warmUpPeriodSec = 10;
    private int maxQueueingTimeMs = 500;
    private boolean adaptive;
    private String whenMissing = WhenMissing.DEFAULT;
    private boolean clusterMode;
    private @Nullable ClusterFlowConfig clusterConfig;

    public FlowRule() {}

    public FlowRule(String resource) {
        setResource(resource);
    }

    /** At most {@code count} calls in any second. */
    public static FlowRule rate(String resource, double count) {
        return new FlowRule(resource).setCount(count);
    }

    /** At most {@code count} calls in any {@code interval}, which is whole seconds up to a day. */
    public static FlowRule rate(String resource, double count, Duration interval) {
        return rate(resource, count).setIntervalSec(whole(interval, TimeUnit.SECONDS));
    }

    /** At most {@code count} calls at once. */
    public static FlowRule concurrency(String resource, int count) {
        return new FlowRule(resource).setGrade(RuleConstant.FLOW_GRADE_THREAD).setCount(count);
    }

    /** As many calls at once as the resource turns out to serve without queueing, and never more than {@code ceiling}. */
    public static FlowRule adaptiveConcurrency(String resource, int ceiling) {
        return concurrency(resource, ceiling).setAdaptive(true);
    }

    /** Limits one caller only. */
    public FlowRule forOrigin(String origin) {
        return setLimitApp(origin);
    }

    /** Gives the limit to each caller that no flow rule of the resource names. */
    public FlowRule forEachOtherOrigin() {
        return setLimitApp(RuleConstant.LIMIT_APP_OTHER);
    }

    /** Refuses this resource while {@code other} is at the limit. */
    public FlowRule yieldingTo(String other) {
        return setStrategy(RuleConstant.STRATEGY_RELATE).setRefResource(other);
    }

    /** Limits only the calls that came in through a route, an RPC method or a named context. */
    public FlowRule enteredThrough(String entrance) {
        return setStrategy(RuleConstant.STRATEGY_CHAIN).setRefResource(entrance);
    }

    /** Starts at a fraction of the rate after a quiet spell, and reaches all of it over {@code period}. */
    public FlowRule warmingUp(Duration period) {
        return setControlBehavior(controlBehavior | RuleConstant.CONTROL_BEHAVIOR_WARM_UP)
                .setWarmUpPeriodSec(whole(period, TimeUnit.SECONDS));
    }

    /** Spaces calls evenly, and refuses those that would wait longer than {@code maxWait}. */
    public FlowRule queueing(Duration maxWait) {
        return setControlBehavior(controlBehavior | RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER)
                .setMaxQueueingTimeMs(whole(maxWait, TimeUnit.MILLISECONDS));
    }

    /** The grade of a valid rule. */
    public Grade grade() {
        return Grade.values()[grade];
    }

    /** The strategy of a valid rule. */
    public Strategy strategy() {
        return Strategy.values()[strategy];
    }

    /** The behaviour of a valid rule; a concurrency rule always rejects. */
    public Behavior behavior() {
        return grade == RuleConstant.FLOW_GRADE_THREAD ? Behavior.REJECT : Behavior.values()[controlBehavior];
    }

    @Override
    public FlowRule setId(@Nullable Long id) {
        super.setId(id);
        return this;
    }

    @Override
    public FlowRule setResource(@Nullable String resource) {
        super.setResource(resource);
        return this;
    }

    @Override
    public FlowRule setLimitApp(@Nullable String limitApp) {
        super.setLimitApp(limitApp);
        return this;
    }

    @Override
    public FlowRule setRegex(boolean regex) {
        super.setRegex(regex);
        return this;
    }

    @Override
    public FlowRule setShadow(boolean shadow) {
        super.setShadow(shadow);
        return this;
    }

    /** The code of a {@link Grade}; rate by default. */
    public int getGrade() {
        return grade;
    }

    public FlowRule setGrade(int grade) {
        this.grade = grade;
        return this;
    }

    /** Calls per interval, or calls at once. 0 refuses everything; a rate may be fractional. */
    public double getCount() {
        return count;
    }

    public FlowRule setCount(double count) {
        this.count = count;
        return this;
    }

    /** The window of a rate rule: 1 second by default, a day at most. */
    public int getIntervalSec() {
        return intervalSec;
    }

    public FlowRule setIntervalSec(int intervalSec) {
        this.intervalSec = intervalSec;
        return this;
    }

    /** The code of a {@link Strategy}; direct by default. */
    public int getStrategy() {
        return strategy;
    }

    public FlowRule setStrategy(int strategy) {
        this.strategy = strategy;
        return this;
    }

    /** The related resource, or the entrance of a chain rule. */
    public @Nullable String getRefResource() {
        return refResource;
    }

    public FlowRule setRefResource(@Nullable String refResource) {
        this.refResource = refResource;
        return this;
    }

    /** The code of a {@link Behavior}; reject by default. A concurrency rule ignores it. */
    public int getControlBehavior() {
        return controlBehavior;
    }

    public FlowRule setControlBehavior(int controlBehavior) {
        this.controlBehavior = controlBehavior;
        return this;
    }

    /** How long a saturated resource takes to reach its full rate; 10 by default. */
    public int getWarmUpPeriodSec() {
        return warmUpPeriodSec;
    }

    public FlowRule setWarmUpPeriodSec(int warmUpPeriodSec) {
        this.warmUpPeriodSec = warmUpPeriodSec;
        return this;
    }

    /** The longest that a call is made to wait; 500 by default. */
    public int getMaxQueueingTimeMs() {
        return maxQueueingTimeMs;
    }

    public FlowRule setMaxQueueingTimeMs(int maxQueueingTimeMs) {
        this.maxQueueingTimeMs = maxQueueingTimeMs;
        return this;
    }

    /** Whether a concurrency rule finds its own limit, with {@code count} as the ceiling. */
    public boolean isAdaptive() {
        return adaptive;
    }

    public FlowRule setAdaptive(boolean adaptive) {
        this.adaptive = adaptive;
        return this;
    }

    /**
     * For a rule on {@code other}: what happens to a call that has no origin.
     * It is a {@link WhenMissing} in lower case, and {@code address} by default.
     */
    public String getWhenMissing() {
        return whenMissing;
    }

    public FlowRule setWhenMissing(@Nullable String whenMissing) {
        this.whenMissing = Objects.requireNonNullElse(whenMissing, WhenMissing.DEFAULT);
        return this;
    }

    /** Whether all instances share the limit. Without a permit store, each enforces it alone. */
    public boolean isClusterMode() {
        return clusterMode;
    }

    public FlowRule setClusterMode(boolean clusterMode) {
        this.clusterMode = clusterMode;
        return this;
    }

    public @Nullable ClusterFlowConfig getClusterConfig() {
        return clusterConfig;
    }

    public FlowRule setClusterConfig(@Nullable ClusterFlowConfig clusterConfig) {
        this.clusterConfig = clusterConfig;
        return this;
    }

    @Override
    public RuleType<FlowRule> type() {
        return RuleType.FLOW;
    }

    @Override
    List<Object> targets() {
        return List.of(Arrays.asList(
                getResource(),
                isRegex(),
                getLimitApp(),
                grade,
                grade == RuleConstant.FLOW_GRADE_THREAD ? 0 : intervalSec,
                strategy,
                strategy == RuleConstant.STRATEGY_DIRECT ? null : refResource));
    }

    @Override
    FieldTable<FlowRule> table() {
        return FIELDS;
    }
}
