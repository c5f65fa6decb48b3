package io.sentinel.rule;

import org.jspecify.annotations.Nullable;

/**
 * How a rule in cluster mode is shared. Only {@code thresholdType}, {@code flowId} and {@code fallbackToLocalWhenFail}
 * have an effect: the other fields tune a token server, and are carried so that documents keep them. A rule without a
 * configuration behaves as with a new one, so its count is the total of all instances.
 */
public final class ClusterFlowConfig extends RulePart {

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

    /** Whether the threshold type was set, as opposed to following from the {@code flowId}. */
    public boolean hasThresholdType() {
        return thresholdType != null;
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

    void check(Checks checks) {
        if (flowId != null) {
            checks.atLeast("clusterConfig.flowId", flowId.doubleValue(), 1);
        }
        checks.code("clusterConfig.thresholdType", getThresholdType(), "per instance", "total");
        checks.that(strategy == 0, "clusterConfig.strategy", strategy, "0");
        checks.atLeast("clusterConfig.sampleCount", sampleCount, 1);
        checks.atLeast("clusterConfig.windowIntervalMs", windowIntervalMs, 1);
    }

    @Override
    Fields fields() {
        return new Fields()
                .with("flowId", flowId)
                .with("thresholdType", thresholdType)
                .with("fallbackToLocalWhenFail", fallbackToLocalWhenFail)
                .with("strategy", strategy)
                .with("sampleCount", sampleCount)
                .with("windowIntervalMs", windowIntervalMs)
                .with("resourceTimeout", resourceTimeout)
                .with("resourceTimeoutStrategy", resourceTimeoutStrategy)
                .with("acquireRefuseStrategy", acquireRefuseStrategy)
                .with("clientOfflineTime", clientOfflineTime);
    }

    ClusterFlowConfig duplicate() {
        ClusterFlowConfig copy = new ClusterFlowConfig();
        copy.thresholdType = thresholdType;
        return copy.setFlowId(flowId)
                .setFallbackToLocalWhenFail(fallbackToLocalWhenFail)
                .setStrategy(strategy)
                .setSampleCount(sampleCount)
                .setWindowIntervalMs(windowIntervalMs)
                .setResourceTimeout(resourceTimeout)
                .setResourceTimeoutStrategy(resourceTimeoutStrategy)
                .setAcquireRefuseStrategy(acquireRefuseStrategy)
                .setClientOfflineTime(clientOfflineTime);
    }
}
