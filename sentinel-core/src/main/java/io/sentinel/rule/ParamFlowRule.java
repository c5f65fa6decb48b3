package io.sentinel.rule;

import static io.sentinel.rule.FieldType.FLAG;
import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.LimitFields.REJECT_OR_QUEUE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives each value of one argument, or of one part of a web request, a limit of its own.
 *
 * <pre>{@code
 * ParamFlowRule.rate("item", 5, Duration.ofSeconds(1)).perArgument(0).except("bestseller", 100);
 * ParamFlowRule.rate("/search", 100, Duration.ofDays(1)).per(GatewayParamFlowItem.header("X-Api-Key"));
 * }</pre>
 */
public final class ParamFlowRule extends AbstractRule {

    private static final FieldTable<ParamFlowRule> FIELDS =
            new FieldTable<>("a param-flow rule", ParamFlowRule::new).knownToAlibaba();

    static {
        FIELDS.summarize("grade", "count", "durationInSec");
        addTarget(FIELDS);
        FIELDS.section("key");
        FIELDS.add("paramItem", GatewayParamFlowItem.TYPE, r -> r.paramItem, ParamFlowRule::setParamItem)
                .label("argumentOrPart");
        FIELDS.add("paramIdx", INT, r -> r.paramIdx, ParamFlowRule::setParamIdx)
                .shownWhen("paramItem.parseStrategy", "")
                .requiredIf(r -> r.paramItem == null, "the position of an argument, from 0, or a paramItem");
        FIELDS.section("limit");
        FIELDS.add("grade", LimitFields.GRADE, r -> r.grade, ParamFlowRule::setGrade);
        LimitFields.addCount(FIELDS, LimitFields.CALLS, r -> r.count, ParamFlowRule::setCount);
        FIELDS.add("durationInSec", LimitFields.SECONDS, r -> r.durationInSec, ParamFlowRule::setDurationInSec)
                .label("intervalSec")
                .shownWhen("grade", 1);
        FIELDS.add("controlBehavior", REJECT_OR_QUEUE, r -> r.controlBehavior, ParamFlowRule::setControlBehavior)
                .shownWhen("grade", 1);
        FIELDS.add("burstCount", INT.atLeast(0), r -> r.burstCount, ParamFlowRule::setBurstCount)
                .label("burst")
                .shownWhen("grade", 1)
                .shownWhen("controlBehavior", 0, 1, 3);
        FIELDS.add("maxQueueingTimeMs", INT.atLeast(0), r -> r.maxQueueingTimeMs, ParamFlowRule::setMaxQueueingTimeMs)
                .label("maxWait")
                .shownWhen("grade", 1)
                .shownWhen("controlBehavior", 2);
        addCallers(FIELDS);
        FIELDS.add("whenMissing", WhenMissing.FIELD, r -> r.whenMissing, ParamFlowRule::setWhenMissing)
                .omittedAtDefault();
        FIELDS.section("exceptions");
        FieldType<List<ParamFlowItem>> items = FieldType.listOf(FieldType.object(ParamFlowItem.FIELDS));
        FIELDS.add("paramFlowItemList", items, r -> r.paramFlowItemList, ParamFlowRule::setParamFlowItemList);
        FIELDS.section("cluster");
        FIELDS.add("clusterMode", FLAG, r -> r.clusterMode, ParamFlowRule::setClusterMode);
        LimitFields.addClusterConfig(FIELDS, r -> r.clusterConfig, ParamFlowRule::setClusterConfig);
        addShadow(FIELDS);
    }

    private @Nullable Integer paramIdx;
    private @Nullable GatewayParamFlowItem paramItem;
    private int grade = RuleConstant.FLOW_GRADE_QPS;
    private double count;
    private long durationInSec = 1;
    private int burstCount;
    private int controlBehavior;
    private int maxQueueingTimeMs;
    private List<ParamFlowItem> paramFlowItemList = new ArrayList<>();
    private String whenMissing = WhenMissing.DEFAULT;
    private boolean clusterMode;
    private @Nullable ClusterFlowConfig clusterConfig;

    public ParamFlowRule() {}

    public ParamFlowRule(String resource) {
        setResource(resource);
    }

    /** {@code count} calls for each value in each {@code duration}. Follow it with {@link #perArgument} or {@link #per}. */
    public static ParamFlowRule rate(String resource, int count, Duration duration) {
        return new ParamFlowRule(resource).setCount(count).setDurationInSec(whole(duration, TimeUnit.SECONDS));
    }

    /** {@code count} calls at once for each value. Follow it with {@link #perArgument} or {@link #per}. */
    public static ParamFlowRule concurrency(String resource, int count) {
        return new ParamFlowRule(resource)
                .setGrade(RuleConstant.FLOW_GRADE_THREAD)
                .setCount(count);
    }

    /** Counts by the argument at {@code index}, from 0; -1 is the last. */
    public ParamFlowRule perArgument(int index) {
        return setParamIdx(index);
    }

    /** Counts by a part of the web request. */
    public ParamFlowRule per(GatewayParamFlowItem part) {
        return setParamItem(part);
    }

    /** Gives one value a count of its own. */
    public ParamFlowRule except(Object value, int count) {
        List<ParamFlowItem> items = new ArrayList<>(paramFlowItemList);
        items.add(ParamFlowItem.newItem(value, count));
        return setParamFlowItemList(items);
    }

    /** Spaces the calls of each value evenly, and refuses those that would wait {@code maxWait} or longer. */
    public ParamFlowRule queueing(Duration maxWait) {
        return setControlBehavior(RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER)
                .setMaxQueueingTimeMs(whole(maxWait, TimeUnit.MILLISECONDS));
    }

    @Override
    public ParamFlowRule setId(@Nullable Long id) {
        super.setId(id);
        return this;
    }

    @Override
    public ParamFlowRule setResource(@Nullable String resource) {
        super.setResource(resource);
        return this;
    }

    @Override
    public ParamFlowRule setLimitApp(@Nullable String limitApp) {
        super.setLimitApp(limitApp);
        return this;
    }

    @Override
    public ParamFlowRule setRegex(boolean regex) {
        super.setRegex(regex);
        return this;
    }

    @Override
    public ParamFlowRule setShadow(boolean shadow) {
        super.setShadow(shadow);
        return this;
    }

    /** The argument, from 0; -1 is the last. Required unless there is a {@code paramItem}. */
    public @Nullable Integer getParamIdx() {
        return paramIdx;
    }

    public ParamFlowRule setParamIdx(@Nullable Integer paramIdx) {
        this.paramIdx = paramIdx;
        return this;
    }

    /** The part of a web request that takes the place of an argument. */
    public @Nullable GatewayParamFlowItem getParamItem() {
        return paramItem;
    }

    public ParamFlowRule setParamItem(@Nullable GatewayParamFlowItem paramItem) {
        this.paramItem = paramItem;
        return this;
    }

    /** The code of a {@link FlowRule.Grade}; rate by default. */
    public int getGrade() {
        return grade;
    }

    public ParamFlowRule setGrade(int grade) {
        this.grade = grade;
        return this;
    }

    /** Calls per duration, or calls at once, for each value. The fraction is dropped. */
    public double getCount() {
        return count;
    }

    public ParamFlowRule setCount(double count) {
        this.count = count;
        return this;
    }

    /** The time in which a value earns {@code count} calls; 1 by default. */
    public long getDurationInSec() {
        return durationInSec;
    }

    public ParamFlowRule setDurationInSec(long durationInSec) {
        this.durationInSec = durationInSec;
        return this;
    }

    /** Calls that a rested value may make beyond {@code count}. */
    public int getBurstCount() {
        return burstCount;
    }

    public ParamFlowRule setBurstCount(int burstCount) {
        this.burstCount = burstCount;
        return this;
    }

    /** 2 spaces the calls of each value evenly; 0, 1 and 3 reject. */
    public int getControlBehavior() {
        return controlBehavior;
    }

    public ParamFlowRule setControlBehavior(int controlBehavior) {
        this.controlBehavior = controlBehavior;
        return this;
    }

    /** A queued call is admitted if it would wait less than this. */
    public int getMaxQueueingTimeMs() {
        return maxQueueingTimeMs;
    }

    public ParamFlowRule setMaxQueueingTimeMs(int maxQueueingTimeMs) {
        this.maxQueueingTimeMs = maxQueueingTimeMs;
        return this;
    }

    /** Values with a count of their own. */
    public List<ParamFlowItem> getParamFlowItemList() {
        return paramFlowItemList;
    }

    public ParamFlowRule setParamFlowItemList(@Nullable List<ParamFlowItem> paramFlowItemList) {
        this.paramFlowItemList = paramFlowItemList == null ? new ArrayList<>() : paramFlowItemList;
        return this;
    }

    /**
     * What happens to a call that has no origin under a rule on {@code other}, and to a request that lacks the value of a
     * {@code paramItem} without a pattern.
     * It is a {@link WhenMissing} in lower case, and {@code address} by default.
     */
    public String getWhenMissing() {
        return whenMissing;
    }

    public ParamFlowRule setWhenMissing(@Nullable String whenMissing) {
        this.whenMissing = Objects.requireNonNullElse(whenMissing, WhenMissing.DEFAULT);
        return this;
    }

    /** Whether all instances share the limit. Without a permit store, each enforces it alone. */
    public boolean isClusterMode() {
        return clusterMode;
    }

    public ParamFlowRule setClusterMode(boolean clusterMode) {
        this.clusterMode = clusterMode;
        return this;
    }

    public @Nullable ClusterFlowConfig getClusterConfig() {
        return clusterConfig;
    }

    public ParamFlowRule setClusterConfig(@Nullable ClusterFlowConfig clusterConfig) {
        this.clusterConfig = clusterConfig;
        return this;
    }

    @Override
    public RuleType<ParamFlowRule> type() {
        return RuleType.PARAM_FLOW;
    }

    @Override
    List<Object> targets() {
        return List.of(Arrays.asList(
                getResource(),
                isRegex(),
                getLimitApp(),
                grade,
                grade == RuleConstant.FLOW_GRADE_THREAD ? 0 : durationInSec,
                paramItem == null ? paramIdx : paramItem.target()));
    }

    @Override
    FieldTable<ParamFlowRule> table() {
        return FIELDS;
    }
}
