package io.sentinel.internal.system;

import io.sentinel.block.SystemBlockException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Services;
import io.sentinel.internal.algorithm.ConcurrencyCap;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.algorithm.SlidingWindow;
import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The system rules, combined: one set of guards that all resources share and only inbound calls meet. */
public final class SystemRules implements Feature {

    private final Function<BooleanSupplier, Supplier<Guard>> loadShedding;
    private final SlidingWindow rate;
    private final ConcurrencyCap inFlight;
    private final RecentLatency recent;
    private final MachineSampler machine;
    private final List<ChainGuard> guards = new ArrayList<>();

    /**
     * The load average trails its cause by a minute, so nothing can be steered by it. It only says when to start
     * shedding; how much to shed, and when to stop, is found from the calls.
     */
    private final @Nullable Supplier<Guard> underLoad;

    /**
     * {@code loadShedding} makes a limit that starts to refuse only while it is told that the load is too high, and
     * that supplies a guard for each resource.
     */
    public SystemRules(Services services, Function<BooleanSupplier, Supplier<Guard>> loadShedding) {
        this.loadShedding = loadShedding;
        this.rate = new SlidingWindow();
        this.inFlight = new ConcurrencyCap();
        this.recent = new RecentLatency();
        this.machine = new MachineSampler(services);
        this.underLoad = null;
    }

    /** A threshold that stays keeps its counter. */
    private SystemRules(SystemRules previous, SystemSpec spec) {
        this.loadShedding = previous.loadShedding;
        this.rate = spec.rate().isPresent() ? previous.rate : new SlidingWindow();
        this.inFlight = spec.inFlight().isPresent() ? previous.inFlight : new ConcurrencyCap();
        this.recent = previous.recent;
        this.machine = previous.machine;
        this.underLoad = spec.load().isPresent()
                ? Objects.requireNonNullElseGet(
                        previous.underLoad, () -> previous.loadShedding.apply(previous.machine::isLoadTooHigh))
                : null;
    }

    @Override
    public Feature with(RuleSet rules) {
        SystemSpec spec = SystemSpec.of(rules.all(RuleType.SYSTEM));
        SystemRules next = new SystemRules(this, spec);
        spec.rate().ifPresent(count -> next.limit("qps", rate, Limit.rate(count, EngineClock.SECOND)));
        spec.inFlight().ifPresent(count -> next.limit("thread", inFlight, Limit.concurrency(count)));
        spec.latencyMillis().ifPresent(millis -> {
            next.refuseIf("rt", call -> next.recent.averageMillis(call.nanos()) > millis);
            next.guards.add(call -> call.inbound() ? next.recent : Permit.FREE);
        });
        if (spec.cpu().isPresent()) {
            next.refuseIf("cpu", call -> !next.machine.throttle().admits(call.priority(), call.nanos()));
        }
        machine.watch(spec.cpu(), spec.load());
        return next;
    }

    @Override
    public void addTo(ChainBuilder chain) {
        guards.forEach(guard -> chain.add(ChainBuilder.Stage.LOCAL, guard));
        if (underLoad != null) {
            chain.add(ChainBuilder.Stage.LOCAL, underLoad.get()::reserve);
        }
    }

    private void limit(String type, Limiter limiter, Limit limit) {
        PermitSource.RefusalFactory refusals =
                (call, key, retryAfterNanos) -> new SystemBlockException(call.resource(), type, retryAfterNanos);
        guards.add(call -> call.inbound() ? PermitSource.take(limiter, call, type, limit, refusals) : Permit.FREE);
    }

    private void refuseIf(String type, Predicate<Call> overloaded) {
        guards.add(call -> call.inbound() && overloaded.test(call)
                ? new Permit.Refused(new SystemBlockException(call.resource(), type))
                : Permit.FREE);
    }
}
