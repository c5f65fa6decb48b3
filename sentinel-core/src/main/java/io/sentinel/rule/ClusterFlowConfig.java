package io.sentinel.rule;

import static io.sentinel.rule.FieldType.FLAG;
import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.FieldType.LONG;

import org.jspecify.annotations.Nullable;

/**
 * How a rule in cluster mode is shared. Only {@code thresholdType}, {@code flowId} and {@code fallbackToLocalWhenFail}
 * have an effect: the other fields tune a token server, and are carried so that documents keep them. A rule without a
 * configuration behaves as with a new one, so its count is the total of all instances.
 */
public final class ClusterFlowConfig extends RuleBean {

    static final FieldTable<ClusterFlowConfig> FIELDS =
            new FieldTable<>("a clusterConfig", ClusterFlowConfig::new).knownToAlibaba();

    static {
        FieldType<Integer> thresholds = FieldType.code("FLOW_THRESHOLD_", "per-instance avg-local", "total global");
        FIELDS.add("thresholdType", thresholds, r -> r.thresholdType, ClusterFlowConfig::setThresholdType)
                .suggesting(ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL);
        FIELDS.add("flowId", LONG.atLeast(1), r -> r.flowId, ClusterFlowConfig::setFlowId);
        FIELDS.add(
                "fallbackToLocalWhenFail",
                FLAG,
                r -> r.fallbackToLocalWhenFail,
                ClusterFlowConfig::setFallbackToLocalWhenFail);
        FIELDS.noSection();
        FIELDS.add("strategy", INT.matching(code -> code == 0, "0"), r -> r.strategy, ClusterFlowConfig::setStrategy);
        FIELDS.add("sampleCount", INT.atLeast(1), r -> r.sampleCount, ClusterFlowConfig::setSampleCount);
        FIELDS.add("windowIntervalMs", INT.atLeast(1), r -> r.windowIntervalMs, ClusterFlowConfig::setWindowIntervalMs);
        FIELDS.add("resourceTimeout", LONG, r -> r.resourceTimeout, ClusterFlowConfig::setResourceTimeout);
        FIELDS.add(
                "resourceTimeoutStrategy",
                INT,
                r -> r.resourceTimeoutStrategy,
                ClusterFlowConfig::setResourceTimeoutStrategy);
        FIELDS.add(
                "acquireRefuseStrategy",
                INT,
                r -> r.acquireRefuseStrategy,
                ClusterFlowConfig::setAcquireRefuseStrategy);
        FIELDS.add("clientOfflineTime", LONG, r -> r.clientOfflineTime, ClusterFlowConfig::setClientOfflineTime);
    }

    private @Nullable Long flowId;
    private @Nullable Integer thresholdType;
    private boolean fallbackToLocalWhenFail = true;
    private int strategy;
    private int sampleCount = 10;
    private int windowIntervalMs = 1000;
    private long resourceTimeout = 2000;
    private int resourceTimeoutStrategy;
    private int acquireRefuseStrategy;
    private long clientOfflineTime = 2000;

    public ClusterFlowConfig() {}

    /** The rule's count is the total of all instances. */
    public static ClusterFlowConfig total() {
        return new ClusterFlowConfig().setThresholdType(ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL);
    }

    /** Optional, as a limit is shared by its resource. It only changes the default of {@link #getThresholdType()}. */
    public @Nullable Long getFlowId() {
        return flowId;
    }

    public ClusterFlowConfig setFlowId(@Nullable Long flowId) {
        this.flowId = flowId;
        return this;
    }

    /**
     * A {@link ClusterRuleConstant}: the count is per instance, or the total. Unless it was set, it is the total. A rule
     * with a {@code flowId} was written for Alibaba's token server, and keeps that server's default, per instance.
     */
    public int getThresholdType() {
        if (thresholdType != null) {
            return thresholdType;
        }
        return flowId == null
                ? ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL
                : ClusterRuleConstant.FLOW_THRESHOLD_AVG_LOCAL;
    }

    public ClusterFlowConfig setThresholdType(int thresholdType) {
        this.thresholdType = thresholdType;
        return this;
    }

    /** Whether each instance enforces its share while the store does not answer (the default), or admits. */
    public boolean isFallbackToLocalWhenFail() {
        return fallbackToLocalWhenFail;
    }

    public ClusterFlowConfig setFallbackToLocalWhenFail(boolean fallbackToLocalWhenFail) {
        this.fallbackToLocalWhenFail = fallbackToLocalWhenFail;
        return this;
    }

    public int getStrategy() {
        return strategy;
    }

    public ClusterFlowConfig setStrategy(int strategy) {
        this.strategy = strategy;
        return this;
    }

    public int getSampleCount() {
        return sampleCount;
    }

    public ClusterFlowConfig setSampleCount(int sampleCount) {
        this.sampleCount = sampleCount;
        return this;
    }

    public int getWindowIntervalMs() {
        return windowIntervalMs;
    }

    public ClusterFlowConfig setWindowIntervalMs(int windowIntervalMs) {
        this.windowIntervalMs = windowIntervalMs;
        return this;
    }

    public long getResourceTimeout() {
        return resourceTimeout;
    }

    public ClusterFlowConfig setResourceTimeout(long resourceTimeout) {
        this.resourceTimeout = resourceTimeout;
        return this;
    }

    public int getResourceTimeoutStrategy() {
        return resourceTimeoutStrategy;
    }

    public ClusterFlowConfig setResourceTimeoutStrategy(int resourceTimeoutStrategy) {
        this.resourceTimeoutStrategy = resourceTimeoutStrategy;
        return this;
    }

    public int getAcquireRefuseStrategy() {
        return acquireRefuseStrategy;
    }

    public ClusterFlowConfig setAcquireRefuseStrategy(int acquireRefuseStrategy) {
        this.acquireRefuseStrategy = acquireRefuseStrategy;
        return this;
    }

    public long getClientOfflineTime() {
        return clientOfflineTime;
    }

    public ClusterFlowConfig setClientOfflineTime(long clientOfflineTime) {
        this.clientOfflineTime = clientOfflineTime;
        return this;
    }

    @Override
    FieldTable<ClusterFlowConfig> table() {
        return FIELDS;
    }
}
