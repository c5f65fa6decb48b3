package io.sentinel.rule;

import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.FieldType.NUMBER;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker, shared by all callers of a resource. On the resource {@code *} it is the default breaker: every
 * resource without a degrade rule of its own gets a private copy.
 *
 * <pre>{@code
 * DegradeRule.errorRatio("payments", 0.5).openFor(Duration.ofSeconds(30));
 * }</pre>
 */
public final class DegradeRule extends AbstractRule {

    /** The resource name of the default breaker. */
    public static final String ANY_RESOURCE = "*";

    private static final int DEFAULT_OPEN_SECONDS = 10;

    /** What opens the breaker, in the order of the codes. */
    public enum Grade {
        SLOW_RATIO,
        ERROR_RATIO,
        ERROR_COUNT
    }

    private static final FieldTable<DegradeRule> FIELDS =
            new FieldTable<>("a degrade rule", DegradeRule::new).knownToAlibaba();

    static {
        FieldType<Integer> grades = FieldType.code(
                "DEGRADE_GRADE_",
                "slow-ratio rt slow-call-ratio slow-request-ratio",
                "error-ratio exception-ratio",
                "error-count exception-count");
        FIELDS.summarize("grade", "count", "timeWindow", "slowRatioThreshold");
        addTarget(FIELDS).label("guarded");
        FIELDS.section("opening");
        FIELDS.add("grade", grades, r -> r.grade, DegradeRule::setGrade)
                .label("trigger")
                .suggesting(1);
        FIELDS.add("count", NUMBER.atLeast(0), r -> r.count, DegradeRule::setCount)
                .stated()
                .label("slowCall", "grade", 0)
                .label("errorRatio", "grade", 1)
                .label("errorCount", "grade", 2)
                .must(r -> r.grade != 1 || (r.count >= 0 && r.count <= 1), "0 to 1");
        FIELDS.add(
                        "slowRatioThreshold",
                        NUMBER.between(0, 1),
                        r -> r.slowRatioThreshold,
                        DegradeRule::setSlowRatioThreshold)
                .onlyWhen("grade", 0);
        FIELDS.add("minRequestAmount", INT.atLeast(1), r -> r.minRequestAmount, DegradeRule::setMinRequestAmount);
        FIELDS.add("statIntervalMs", INT.atLeast(1), r -> r.statIntervalMs, DegradeRule::setStatIntervalMs);
        FIELDS.add("timeWindow", INT.atLeast(1), r -> r.timeWindow, DegradeRule::setTimeWindow)
                .suggesting(DEFAULT_OPEN_SECONDS);
        FIELDS.add("probes", INT.atLeast(1), r -> r.probes, DegradeRule::setProbes)
                .omittedAtDefault();
        addCallers(FIELDS);
        addShadow(FIELDS);
    }

    private int grade;
    private double count;
    private int timeWindow;
    private int minRequestAmount = 5;
    private double slowRatioThreshold = 1.0;
    private int statIntervalMs = 1000;
    private int probes = 1;

    public DegradeRule() {}

    public DegradeRule(String resource) {
        setResource(resource);
    }

    /** Opens for 10 seconds when more than {@code ratio} of the calls take longer than {@code slow}. */
    public static DegradeRule slowCalls(String resource, Duration slow, double ratio) {
        return of(resource, RuleConstant.DEGRADE_GRADE_RT, whole(slow, TimeUnit.MILLISECONDS))
                .setSlowRatioThreshold(ratio);
    }

    /** Opens for 10 seconds when more than {@code ratio} of the calls fail. */
    public static DegradeRule errorRatio(String resource, double ratio) {
        return of(resource, RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO, ratio);
    }

    /** Opens for 10 seconds when more than {@code errors} calls fail, so on error number {@code errors + 1}. */
    public static DegradeRule errorCount(String resource, int errors) {
        return of(resource, RuleConstant.DEGRADE_GRADE_EXCEPTION_COUNT, errors);
    }

    private static DegradeRule of(String resource, int grade, double count) {
        return new DegradeRule(resource).setGrade(grade).setCount(count).setTimeWindow(DEFAULT_OPEN_SECONDS);
    }

    /** How long the breaker refuses before it lets a probe through, in whole seconds. */
    public DegradeRule openFor(Duration duration) {
        return setTimeWindow(whole(duration, TimeUnit.SECONDS));
    }

    /** Judges the calls of each {@code window}, once it holds {@code minCalls}. */
    public DegradeRule measuredOver(Duration window, int minCalls) {
        return setStatIntervalMs(whole(window, TimeUnit.MILLISECONDS)).setMinRequestAmount(minCalls);
    }

    /** The grade of a valid rule. */
    public Grade grade() {
        return Grade.values()[grade];
    }

    @Override
    public DegradeRule setId(@Nullable Long id) {
        super.setId(id);
        return this;
    }

    @Override
    public DegradeRule setResource(@Nullable String resource) {
        super.setResource(resource);
        return this;
    }

    @Override
    public DegradeRule setLimitApp(@Nullable String limitApp) {
        super.setLimitApp(limitApp);
        return this;
    }

    @Override
    public DegradeRule setRegex(boolean regex) {
        super.setRegex(regex);
        return this;
    }

    @Override
    public DegradeRule setShadow(boolean shadow) {
        super.setShadow(shadow);
        return this;
    }

    /** The code of a {@link Grade}; slow-call ratio by default. */
    public int getGrade() {
        return grade;
    }

    public DegradeRule setGrade(int grade) {
        this.grade = grade;
        return this;
    }

    /** By grade: the longest acceptable call in ms, the ratio of errors, or the number of errors. */
    public double getCount() {
        return count;
    }

    public DegradeRule setCount(double count) {
        this.count = count;
        return this;
    }

    /** How many seconds the breaker stays open before it lets a probe through. */
    public int getTimeWindow() {
        return timeWindow;
    }

    public DegradeRule setTimeWindow(int timeWindow) {
        this.timeWindow = timeWindow;
        return this;
    }

    /** The calls that must end in one window before the breaker can open; 5 by default. */
    public int getMinRequestAmount() {
        return minRequestAmount;
    }

    public DegradeRule setMinRequestAmount(int minRequestAmount) {
        this.minRequestAmount = minRequestAmount;
        return this;
    }

    /** The share of slow calls that is tolerated. The default, 1.0, opens when all are slow. */
    public double getSlowRatioThreshold() {
        return slowRatioThreshold;
    }

    public DegradeRule setSlowRatioThreshold(double slowRatioThreshold) {
        this.slowRatioThreshold = slowRatioThreshold;
        return this;
    }

    /** The length of the sliding window in which calls are counted; 1000 by default. */
    public int getStatIntervalMs() {
        return statIntervalMs;
    }

    public DegradeRule setStatIntervalMs(int statIntervalMs) {
        this.statIntervalMs = statIntervalMs;
        return this;
    }

    /** How many trial calls decide whether a half-open breaker closes; 1 by default. */
    public int getProbes() {
        return probes;
    }

    public DegradeRule setProbes(int probes) {
        this.probes = probes;
        return this;
    }

    @Override
    public RuleType<DegradeRule> type() {
        return RuleType.DEGRADE;
    }

    @Override
    List<Object> targets() {
        return List.of(List.of(getResource(), isRegex(), getLimitApp(), grade, statIntervalMs));
    }

    @Override
    FieldTable<DegradeRule> table() {
        return FIELDS;
    }
}
