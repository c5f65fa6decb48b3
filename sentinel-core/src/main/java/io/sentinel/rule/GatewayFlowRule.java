package io.sentinel.rule;

import static io.sentinel.rule.FieldType.FLAG;
import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.FieldType.RESOURCE;
import static io.sentinel.rule.LimitFields.REJECT_OR_QUEUE;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Limits a gateway route or API group, as a whole or for each value of a part of the request. */
public final class GatewayFlowRule extends Rule {

    private static final FieldTable<GatewayFlowRule> FIELDS =
            new FieldTable<>("a gw-flow rule", GatewayFlowRule::new).knownToAlibaba();

    static {
        FieldType<Integer> modes =
                FieldType.code("RESOURCE_MODE_", "route route-id", "api-group api api-name custom-api-name");
        FIELDS.summarize("grade", "count", "intervalSec");
        FIELDS.section("target");
        FIELDS.add("resourceMode", modes, r -> r.resourceMode, GatewayFlowRule::setResourceMode);
        FIELDS.add("resource", RESOURCE, r -> r.resource, GatewayFlowRule::setResource)
                .label("route")
                .required("a route id or the name of an API group");
        FIELDS.section("key");
        FIELDS.add("paramItem", GatewayParamFlowItem.TYPE, r -> r.paramItem, GatewayFlowRule::setParamItem)
                .label("wholeOrPart");
        FIELDS.add("whenMissing", WhenMissing.FIELD, r -> r.whenMissing, GatewayFlowRule::setWhenMissing)
                .omittedAtDefault();
        FIELDS.section("limit");
        FIELDS.add("grade", LimitFields.GRADE, r -> r.grade, GatewayFlowRule::setGrade);
        LimitFields.addCount(FIELDS, LimitFields.CALLS, r -> r.count, GatewayFlowRule::setCount);
        FIELDS.add("intervalSec", LimitFields.SECONDS, r -> r.intervalSec, GatewayFlowRule::setIntervalSec)
                .shownWhen("grade", 1);
        FIELDS.add("controlBehavior", REJECT_OR_QUEUE, r -> r.controlBehavior, GatewayFlowRule::setControlBehavior)
                .shownWhen("grade", 1);
        FIELDS.add("burst", INT.atLeast(0), r -> r.burst, GatewayFlowRule::setBurst)
                .shownWhen("grade", 1)
                .shownWhen("controlBehavior", 0, 1, 3);
        FIELDS.add(
                        "maxQueueingTimeoutMs",
                        INT.atLeast(0),
                        r -> r.maxQueueingTimeoutMs,
                        GatewayFlowRule::setMaxQueueingTimeoutMs)
                .label("maxWait")
                .shownWhen("grade", 1)
                .shownWhen("controlBehavior", 2);
        FIELDS.section("cluster");
        FIELDS.add("clusterMode", FLAG, r -> r.clusterMode, GatewayFlowRule::setClusterMode)
                .omittedAtDefault();
        LimitFields.addClusterConfig(FIELDS, r -> r.clusterConfig, GatewayFlowRule::setClusterConfig);
        FIELDS.section("rollout");
        FIELDS.add("shadow", FLAG, r -> r.shadow, GatewayFlowRule::setShadow).omittedAtDefault();
    }

    private String resource = "";
    private int resourceMode;
    private int grade = RuleConstant.FLOW_GRADE_QPS;
    private double count;
    private long intervalSec = 1;
    private int controlBehavior;
    private int burst;
    private boolean shadow;
    private String whenMissing = WhenMissing.DEFAULT;
    private boolean clusterMode;
    private @Nullable ClusterFlowConfig clusterConfig;
    private int maxQueueingTimeoutMs = 500;
    private @Nullable GatewayParamFlowItem paramItem;

    public GatewayFlowRule() {}

    public GatewayFlowRule(String resource) {
        this.resource = resource;
    }

    /** A route id, or the name of an API group. */
    public String getResource() {
        return resource;
    }

    public GatewayFlowRule setResource(@Nullable String resource) {
        this.resource = Objects.requireNonNullElse(resource, "");
        return this;
    }

    /** 0 if the resource is a route (the default), 1 if it is an API group. */
    public int getResourceMode() {
        return resourceMode;
    }

    public GatewayFlowRule setResourceMode(int resourceMode) {
        this.resourceMode = resourceMode;
        return this;
    }

    /** The code of a {@link FlowRule.Grade}; rate by default. */
    public int getGrade() {
        return grade;
    }

    public GatewayFlowRule setGrade(int grade) {
        this.grade = grade;
        return this;
    }

    /** Calls per interval, or calls at once. The fraction is dropped. */
    public double getCount() {
        return count;
    }

    public GatewayFlowRule setCount(double count) {
        this.count = count;
        return this;
    }

    /** The time in which {@code count} calls are earned; 1 by default. */
    public long getIntervalSec() {
        return intervalSec;
    }

    public GatewayFlowRule setIntervalSec(long intervalSec) {
        this.intervalSec = intervalSec;
        return this;
    }

    /** 2 spaces calls evenly; 0, 1 and 3 reject. */
    public int getControlBehavior() {
        return controlBehavior;
    }

    public GatewayFlowRule setControlBehavior(int controlBehavior) {
        this.controlBehavior = controlBehavior;
        return this;
    }

    /** Calls that are allowed beyond {@code count} after a rest. */
    public int getBurst() {
        return burst;
    }

    public GatewayFlowRule setBurst(int burst) {
        this.burst = burst;
        return this;
    }

    /** A queued call is admitted if it would wait less than this; 500 by default. */
    public int getMaxQueueingTimeoutMs() {
        return maxQueueingTimeoutMs;
    }

    public GatewayFlowRule setMaxQueueingTimeoutMs(int maxQueueingTimeoutMs) {
        this.maxQueueingTimeoutMs = maxQueueingTimeoutMs;
        return this;
    }

    /** What to count by; null gives the resource one limit. */
    public @Nullable GatewayParamFlowItem getParamItem() {
        return paramItem;
    }

    public GatewayFlowRule setParamItem(@Nullable GatewayParamFlowItem paramItem) {
        this.paramItem = paramItem;
        return this;
    }

    /**
     * What happens to a request that lacks the value of a {@code paramItem} without a pattern.
     * It is a {@link WhenMissing} in lower case, and {@code address} by default.
     */
    public String getWhenMissing() {
        return whenMissing;
    }

    public GatewayFlowRule setWhenMissing(@Nullable String whenMissing) {
        this.whenMissing = Objects.requireNonNullElse(whenMissing, WhenMissing.DEFAULT);
        return this;
    }

    /** Whether all instances share the limit. Without a permit store, each enforces it alone. */
    public boolean isClusterMode() {
        return clusterMode;
    }

    public GatewayFlowRule setClusterMode(boolean clusterMode) {
        this.clusterMode = clusterMode;
        return this;
    }

    public @Nullable ClusterFlowConfig getClusterConfig() {
        return clusterConfig;
    }

    public GatewayFlowRule setClusterConfig(@Nullable ClusterFlowConfig clusterConfig) {
        this.clusterConfig = clusterConfig;
        return this;
    }

    @Override
    public RuleType<GatewayFlowRule> type() {
        return RuleType.GW_FLOW;
    }

    /** Whether the rule only counts and reports what it would refuse, and refuses nothing. */
    public boolean isShadow() {
        return shadow;
    }

    public GatewayFlowRule setShadow(boolean shadow) {
        this.shadow = shadow;
        return this;
    }

    @Override
    public boolean enforces() {
        return !shadow;
    }

    @Override
    public String subject() {
        return resource;
    }

    @Override
    List<Object> targets() {
        return List.of(Arrays.asList(
                resource,
                grade,
                grade == RuleConstant.FLOW_GRADE_THREAD ? 0 : intervalSec,
                paramItem == null ? null : paramItem.target()));
    }

    @Override
    FieldTable<GatewayFlowRule> table() {
        return FIELDS;
    }
}
