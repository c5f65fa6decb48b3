package io.sentinel.internal.guard;

import io.sentinel.block.SystemBlockException;
import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Services;
import io.sentinel.internal.limit.ConcurrencyCap;
import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.limit.SlidingWindow;
import io.sentinel.internal.overload.AdaptiveLimit;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The system rules, combined: one set of guards that all resources share and only inbound calls meet. Immutable. */
final class SystemGuards {

    private final int maxResources;
    private final SlidingWindow rate;
    private final ConcurrencyCap inFlight;
    private final RecentCalls recent;
    private final MachineSampler machine;
    private final List<Guard> guards = new ArrayList<>();

    /**
     * The load average trails its cause by a minute, so nothing can be steered by it. It only says when to start
     * shedding; how much to shed, and when to stop, is found from the calls.
     */
    private final @Nullable AdaptiveLimit underLoad;

    SystemGuards(Services services) {
        this.maxResources = services.settings().maxResources();
        this.rate = new SlidingWindow();
        this.inFlight = new ConcurrencyCap();
        this.recent = new RecentCalls();
        this.machine = new MachineSampler(services);
        this.underLoad = null;
    }

    private SystemGuards(SystemGuards previous, boolean limitsRate, boolean limitsThreads, boolean limitsLoad) {
        this.maxResources = previous.maxResources;
        this.rate = limitsRate ? previous.rate : new SlidingWindow();
        this.inFlight = limitsThreads ? previous.inFlight : new ConcurrencyCap();
        this.recent = previous.recent;
        this.machine = previous.machine;
        this.underLoad = limitsLoad
                ? Objects.requireNonNullElseGet(
                        previous.underLoad,
                        () -> AdaptiveLimit.ofService(previous.maxResources, previous.machine::isLoadTooHigh))
                : null;
    }

    /** The guards for these rules, on the same counters. The smallest value of each threshold wins. */
    SystemGuards next(List<SystemRule> rules) {
        OptionalDouble qps = smallest(rules, SystemRule::getQps);
        OptionalDouble threads = smallest(rules, rule -> (double) rule.getMaxThread());
        OptionalDouble avgRt = smallest(rules, rule -> (double) rule.getAvgRt());
        OptionalDouble load = smallest(rules, SystemRule::getHighestSystemLoad);
        OptionalDouble cpu = smallest(rules, SystemRule::getHighestCpuUsage);

        SystemGuards next = new SystemGuards(this, qps.isPresent(), threads.isPresent(), load.isPresent());
        qps.ifPresent(count -> next.limit("qps", rate, Limit.rate(count, EngineClock.SECOND)));
        threads.ifPresent(count -> next.limit("thread", inFlight, Limit.concurrency(count)));
        avgRt.ifPresent(millis -> {
            next.refuseIf("rt", call -> recent.averageMillis(call.nanos()) > millis);
            next.guards.add(call -> call.inbound() ? recent : Permit.FREE);
        });
        if (cpu.isPresent()) {
            next.refuseIf("cpu", call -> !machine.throttle().admits(call.priority(), call.nanos()));
        }
        machine.watch(cpu, load);
        return next;
    }

    void addTo(PlanBuilder plan) {
        guards.forEach(plan::addForServer);
        if (underLoad != null) {
            plan.addForServer(underLoad.inboundGuard("load"));
        }
    }

    private void limit(String type, Limiter limiter, Limit limit) {
        Quota quota = Quota.of(
                limiter,
                (call, key, retryAfterNanos) -> new SystemBlockException(call.resource(), type, retryAfterNanos));
        guards.add(call -> call.inbound() ? quota.take(call, type, limit) : Permit.FREE);
    }

    private void refuseIf(String type, Predicate<Call> overloaded) {
        guards.add(call -> call.inbound() && overloaded.test(call)
                ? new Permit.Refused(new SystemBlockException(call.resource(), type))
                : Permit.FREE);
    }

    private static OptionalDouble smallest(List<SystemRule> rules, ToDoubleFunction<SystemRule> threshold) {
        return rules.stream().mapToDouble(threshold).filter(value -> value >= 0).min();
    }
}
