package io.sentinel.rule;

import static io.sentinel.rule.FieldType.FLAG;
import static io.sentinel.rule.FieldType.LONG;
import static io.sentinel.rule.FieldType.NUMBER;
import static io.sentinel.rule.FieldType.RESOURCE;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

    private static final FieldTable<SystemRule> FIELDS =
            new FieldTable<>("a system rule", SystemRule::new).knownToAlibaba();

    static {
        FieldType<Double> share = NUMBER.matching(usage -> usage >= 0 && usage <= 1, "0 to 1 (0.8 is 80%)");
        FIELDS.section("thresholds");
        FIELDS.add("qps", NUMBER.atLeast(0).orOff(), r -> r.qps, SystemRule::setQps)
                .stated();
        FIELDS.add("maxThread", LONG.atLeast(0).orOff(), r -> r.maxThread, SystemRule::setMaxThread)
                .stated();
        FIELDS.add("avgRt", LONG.atLeast(0).orOff(), r -> r.avgRt, SystemRule::setAvgRt)
                .stated();
        FIELDS.add(
                        "highestSystemLoad",
                        NUMBER.atLeast(0).orOff(),
                        r -> r.highestSystemLoad,
                        SystemRule::setHighestSystemLoad)
                .stated();
        FIELDS.add("highestCpuUsage", share.orOff(), r -> r.highestCpuUsage, SystemRule::setHighestCpuUsage)
                .stated();
        addShadow(FIELDS);
        FIELDS.noSection();
        FIELDS.add("id", LONG, SystemRule::getId, SystemRule::setId);
        FIELDS.add("resource", RESOURCE, SystemRule::getResource, SystemRule::setResource)
                .omittedAtDefault();
        FIELDS.add("regex", FLAG, SystemRule::isRegex, SystemRule::setRegex);
        FIELDS.add("limitApp", FieldType.of(FieldType.Kind.ORIGIN), SystemRule::getLimitApp, SystemRule::setLimitApp);
    }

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
        return new SystemRule().setAvgRt(whole(limit, TimeUnit.MILLISECONDS));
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
    List<Object> targets() {
        return thresholds()
                .filter(threshold -> !Objects.equals(threshold.get(this), threshold.defaultValue()))
                .<Object>map(RuleField::name)
                .toList();
    }

    @Override
    @Nullable
    Rule part(Predicate<Object> wanted) {
        if (targets().stream().noneMatch(wanted)) {
            return null;
        }
        Rule part = copy(null);
        thresholds()
                .filter(threshold -> !wanted.test(threshold.name()))
                .forEach(threshold -> threshold.set(part, Objects.requireNonNull(threshold.defaultValue())));
        return part.copy(source().orElse(null));
    }

    private static Stream<RuleField<SystemRule>> thresholds() {
        return FIELDS.fields().stream().filter(RuleField::mustBeStated);
    }

    @Override
    FieldTable<SystemRule> table() {
        return FIELDS;
    }
}
