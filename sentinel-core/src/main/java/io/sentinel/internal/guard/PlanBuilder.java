package io.sentinel.internal.guard;

import io.sentinel.internal.Services;
import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Guard;
import io.sentinel.spi.PermitStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers one resource's guards in the order in which they are asked. */
final class PlanBuilder {

    /** Guards whose permits are the hardest to give back come last, so that they are seldom asked to. */
    enum Stage {
        LOCAL,
        QUEUE,
        SHARED,
        /** Last of all, so that it sees only the calls that the real rules let through. */
        SHADOW
    }

    private final Services services;
    private final @Nullable PermitStore store;
    private final String resource;
    private final RuleStates states;
    private final List<String> sharedNames = new ArrayList<>();
    private final List<Guard> serverGuards = new ArrayList<>();
    private final List<Counters<?>> counters = new ArrayList<>();
    private final Map<Stage, List<Guard>> guards = new EnumMap<>(Stage.class);

    PlanBuilder(Services services, @Nullable PermitStore store, String resource, RuleStates states) {
        this.services = services;
        this.store = store;
        this.resource = resource;
        this.states = states;
    }

    String resource() {
        return resource;
    }

    Services services() {
        return services;
    }

    void add(Stage stage, Guard guard) {
        guards.computeIfAbsent(stage, unused -> new ArrayList<>()).add(guard);
    }

    /** Adds a guard that judges who calls a server, or how busy it is. See {@link Plan#after}. */
    void addForServer(Guard guard) {
        add(Stage.LOCAL, guard);
        serverGuards.add(guard);
    }

    /** The state of a loaded rule on this resource. See {@link Counters} for the arguments. */
    <S extends KeyState> Counters<S> counters(
            Rule loaded, Rule shown, boolean perName, boolean perKey, Function<Debt, S> factory) {
        Counters<S> added = new Counters<>(shown, states.of(loaded), resource, perName, perKey, factory);
        counters.add(added);
        return added;
    }

    Counters<Limiter> limiters(Rule loaded, AbstractRule shown, boolean perKey, Supplier<Limiter> factory) {
        return counters(
                loaded,
                shown,
                shown.isRegex(),
                perKey,
                debt -> debt.isEmpty() ? factory.get() : factory.get().owing(debt));
    }

    /** Adds the guard of a flow or hot-parameter rule. */
    void addLimit(LimitRule limit, Counters<Limiter> limiters, Quota.Refusals refusals, Function<Quota, Guard> guard) {
        boolean keyed = limiters.isPerKey();
        Quota local = Quota.of(limiters, refusals);
        Stage stage = limit.queues() ? Stage.QUEUE : Stage.LOCAL;
        if (store == null || !limit.clusterMode()) {
            add(stage, guard.apply(local));
            return;
        }
        Share share = new Share(store, limit.config(), local);
        if (!limit.shared()) {
            add(stage, guard.apply(share));
            return;
        }
        // Two rules that differ only in their threshold must not both charge one counter.
        String name = SharedQuota.nameOf(limit.rule());
        String unique = name + ":" + Collections.frequency(sharedNames, name);
        sharedNames.add(name);
        add(Stage.SHARED, guard.apply(new SharedQuota(store, limit, unique, share, keyed, refusals, services)));
    }

    boolean isEmpty() {
        return guards.isEmpty();
    }

    Plan build(Policy policy) {
        return new Plan(
                policy,
                guards.values().stream().flatMap(List::stream).toArray(Guard[]::new),
                List.copyOf(serverGuards),
                List.copyOf(counters));
    }

    /**
     * What flow and hot-parameter rules have in common.
     *
     * @param shared whether a store can count for the rule; if not, a rule in cluster mode gets this instance's share
     */
    record LimitRule(
            AbstractRule rule,
            boolean queues,
            boolean shared,
            @Nullable ClusterFlowConfig config) {

        boolean clusterMode() {
            return rule instanceof FlowRule flow ? flow.isClusterMode() : ((ParamFlowRule) rule).isClusterMode();
        }
    }
}
