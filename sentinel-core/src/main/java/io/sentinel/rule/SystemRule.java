package io.sentinel.rule;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Limits all inbound calls together. Every threshold is -1, which is off, until it is set; across rules the smallest
 * value of each wins.
 *
 * <pre>{@code
 * new SystemRule().setMaxThread(200).setHighestCpuUsage(0.8);
 * }</pre>
 */
public final class SystemRule extends AbstractRule {

    private static final int OFF = -1;

    private double qps = OFF;
    private long maxThread = OFF;
    private long avgRt = OFF;
    private double highestSystemLoad = OFF;
    private double highestCpuUsage = OFF;

    public SystemRule() {}

    /** At most {@code count} inbound calls in any second. */
    public static SystemRule rate(double count) {
        return new SystemRule().setQps(count);
    }

    /** At most {@code count} inbound calls at once. */
    public static SystemRule concurrency(int count) {
        return new SystemRule().setMaxThread(count);
    }

    /** Refuses inbound calls while their average time is above {@code limit}. */
    public static SystemRule averageLatency(Duration limit) {
        return new SystemRule().setAvgRt(Checks.whole(limit, TimeUnit.MILLISECONDS));
    }

    /** Sheds inbound calls while the load average is above {@code limit}. */
    public static SystemRule load(double limit) {
        return new SystemRule().setHighestSystemLoad(limit);
    }

    /** Sheds inbound calls while CPU usage is above {@code limit}, from 0 to 1. */
    public static SystemRule cpu(double limit) {
        return new SystemRule().setHighestCpuUsage(limit);
    }

    /** Inbound calls in any second. */
    public double getQps() {
        return qps;
    }

    public SystemRule setQps(double qps) {
        this.qps = qps;
        return this;
    }

    /** Inbound calls at once. */
    public long getMaxThread() {
        return maxThread;
    }

    public SystemRule setMaxThread(long maxThread) {
        this.maxThread = maxThread;
        return this;
    }

    /** Refuses while the inbound calls of the last second took longer than this on average, in ms. */
    public long getAvgRt() {
        return avgRt;
    }

    public SystemRule setAvgRt(long avgRt) {
        this.avgRt = avgRt;
        return this;
    }

    /**
     * Above this one-minute load average, refuses what exceeds the concurrency that the service has lately used well.
     */
    public double getHighestSystemLoad() {
        return highestSystemLoad;
    }

    public SystemRule setHighestSystemLoad(double highestSystemLoad) {
        this.highestSystemLoad = highestSystemLoad;
        return this;
    }

    /** Refuses while CPU usage, from 0 to 1, is above this. */
    public double getHighestCpuUsage() {
        return highestCpuUsage;
    }

    public SystemRule setHighestCpuUsage(double highestCpuUsage) {
        this.highestCpuUsage = highestCpuUsage;
        return this;
    }

    @Override
    public SystemRule setShadow(boolean shadow) {
        super.setShadow(shadow);
        return this;
    }

    @Override
    public RuleType<SystemRule> type() {
        return RuleType.SYSTEM;
    }

    @Override
    public String subject() {
        return "";
    }

    @Override
    void check(Checks checks) {
        checkThreshold(checks, "qps", qps);
        checkThreshold(checks, "maxThread", (double) maxThread);
        checkThreshold(checks, "avgRt", (double) avgRt);
        checkThreshold(checks, "highestSystemLoad", highestSystemLoad);
        boolean ratio = highestCpuUsage >= 0 && highestCpuUsage <= 1;
        checks.that(
                ratio || highestCpuUsage == OFF,
                "highestCpuUsage",
                highestCpuUsage,
                "0 to 1 (0.8 is 80%), or -1 for off");
    }

    private static void checkThreshold(Checks checks, String field, double value) {
        checks.that((value >= 0 && Double.isFinite(value)) || value == OFF, field, value, "0 or more, or -1 for off");
    }

    @Override
    List<Object> targets() {
        return withThresholds(new Fields()).values().entrySet().stream()
                .filter(threshold -> ((Number) threshold.getValue()).doubleValue() != OFF)
                .<Object>map(Map.Entry::getKey)
                .toList();
    }

    @Override
    @Nullable
    Rule part(Predicate<Object> wanted) {
        if (targets().stream().noneMatch(wanted)) {
            return null;
        }
        SystemRule part = duplicate()
                .setQps(wanted.test("qps") ? qps : OFF)
                .setMaxThread(wanted.test("maxThread") ? maxThread : OFF)
                .setAvgRt(wanted.test("avgRt") ? avgRt : OFF)
                .setHighestSystemLoad(wanted.test("highestSystemLoad") ? highestSystemLoad : OFF)
                .setHighestCpuUsage(wanted.test("highestCpuUsage") ? highestCpuUsage : OFF);
        return part.copy(source().orElse(null));
    }

    @Override
    Fields fields() {
        return withThresholds(commonFields());
    }

    private Fields withThresholds(Fields fields) {
        return fields.with("qps", qps)
                .with("maxThread", maxThread)
                .with("avgRt", avgRt)
                .with("highestSystemLoad", highestSystemLoad)
                .with("highestCpuUsage", highestCpuUsage);
    }

    @Override
    SystemRule duplicate() {
        return withCommonFields(new SystemRule())
                .setQps(qps)
                .setMaxThread(maxThread)
                .setAvgRt(avgRt)
                .setHighestSystemLoad(highestSystemLoad)
                .setHighestCpuUsage(highestCpuUsage);
    }
}
