package io.sentinel.test;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.metric.QuotaUsage;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A test's hold on the engine. Inject it into a test that has {@link AutoConfigureSentinel}.
 *
 * <p>Each test begins on a whole minute, with the application's own rules, no usage, closed breakers and no counts.
 * What is set here lasts until the test ends, so the methods work only in a test and its {@code @BeforeEach} and
 * {@code @AfterEach} methods, from any thread. Elsewhere they throw {@link IllegalStateException}.
 */
public final class SentinelTester {

    private static final RuleOwner TEST = new RuleOwner("test", RuleOwner.Tier.DASHBOARD);

    private final Sentinel engine;
    private final ManualTimeSource clock;
    private final CallLog calls;
    private final ForcedBreakers forced;
    private final WithdrawnRules withdrawn;
    private final AtomicBoolean running = new AtomicBoolean();

    /** What the application's code had loaded when the first test began. */
    private volatile @Nullable LoadedRules application;

    SentinelTester(Sentinel engine, ManualTimeSource clock) {
        this.engine = engine;
        this.clock = clock;
        this.calls = new CallLog(engine);
        this.forced = new ForcedBreakers(engine.rules());
        this.withdrawn = new WithdrawnRules(engine.rules());
        engine.extensions().addMetricSink(calls);
        engine.extensions().addListener(calls);
        engine.extensions().addGuard(forced);
    }

    /** Moves the engine's clock, and admits the queued calls that fall due on the way. No other clock moves. */
    public void advance(Duration duration) {
        checkRunning();
        clock.advance(duration);
    }

    /**
     * Sets this test's rules, in place of those it set before. Where the application has rules of the same type for the
     * same resource, these replace them; its other rules stay.
     *
     * @throws io.sentinel.rule.InvalidRulesException if any has a fault; nothing changes
     */
    public void setRules(Rule... rules) {
        checkRunning();
        engine.rules().load(TEST, List.of(rules));
        withdrawn.makeWayFor(TEST);
    }

    /**
     * Refuses the resource's calls as an open breaker does, whether or not it has a degrade rule. That lasts until
     * {@link #release}, however much time passes.
     */
    public void forceOpen(String resource) {
        checkRunning();
        forced.open(resource);
    }

    /**
     * Undoes {@link #forceOpen}. A breaker that failures have opened stays as it is.
     *
     * @throws IllegalArgumentException if the resource is not forced open
     */
    public void release(String resource) {
        checkRunning();
        forced.release(resource);
    }

    /** Begins assertions on the resource's calls since this test began. */
    public ResourceAssert assertThat(String resource) {
        checkRunning();
        return new ResourceAssert(resource, calls, this::breakersOf);
    }

    /**
     * What the caller with this key has used of a quota, in the quota's longest window. A quota without {@code per}
     * ignores the key.
     *
     * @throws IllegalArgumentException if there is no such quota
     */
    public long quotaUsed(String quota, String key) {
        checkRunning();
        List<QuotaUsage> windows = engine.quotas()
                .account(quota, key)
                .orElseThrow(() -> new IllegalArgumentException("No quota in force is named \"" + quota + "\""))
                .usage()
                .join();
        return windows.isEmpty() ? 0 : windows.get(windows.size() - 1).used();
    }

    private List<CircuitBreaker.State> breakersOf(String resource) {
        if (forced.isOpen(resource)) {
            return List.of(CircuitBreaker.State.OPEN);
        }
        List<CircuitBreaker> breakers = engine.breakers(resource);
        // The engine makes a resource's breakers at its first call.
        return breakers.isEmpty()
                        && !engine.rules().inForce(RuleType.DEGRADE, resource).isEmpty()
                ? List.of(CircuitBreaker.State.CLOSED)
                : breakers.stream().map(CircuitBreaker::currentState).toList();
    }

    /** @param ofClass what the test's class loaded through the static managers, which acts as such a load would */
    void begin(LoadedRules ofClass) {
        if (!running.compareAndSet(false, true)) {
            throw new IllegalStateException("Two tests with @AutoConfigureSentinel are using one application context"
                    + " at once; run them one after the other, for instance with @ResourceLock");
        }
        Rules rules = engine.rules();
        if (application == null) {
            application = LoadedRules.of(rules);
        }
        restoreRules();
        ofClass.loadOver(rules, RuleOwner.CODE);
        // More than a minute empties the statistics, and lets go of the calls that an earlier test left in a queue.
        clock.advance(Duration.ofMinutes(2).minusNanos(clock.nanoTime() % TimeUnit.MINUTES.toNanos(1)));
        LoadedRules.of(rules).reload(rules);
        calls.clear();
    }

    void end() {
        running.set(false);
        restoreRules();
        forced.releaseAll();
    }

    private void restoreRules() {
        engine.rules().load(TEST, List.of());
        withdrawn.makeWayFor(TEST);
        engine.rules().load(RuleOwner.CODE, Objects.requireNonNull(application).of(RuleOwner.CODE));
    }

    private void checkRunning() {
        if (!running.get()) {
            throw new IllegalStateException("The SentinelTester is reset for each test, and no test is running; use it"
                    + " in a test or a @BeforeEach method, and keep Spring's default TestExecutionListeners");
        }
    }
}
