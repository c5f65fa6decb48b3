package io.sentinel.internal.guard;

import io.sentinel.internal.Services;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.overload.AdaptiveLimit;
import io.sentinel.internal.rule.RuleSet;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Guard;
import io.sentinel.spi.PermitStore;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that decides calls at one moment: the rules in force and the extensions. Immutable. */
public final class Policy {

    private final Services services;
    private final RuleGuards enforced;

    /** Shadow rules are a world of their own, so that they can change nothing about how the real ones decide. */
    private final RuleGuards shadow;

    private final List<Guard> customGuards;
    private final @Nullable PermitStore store;
    private final @Nullable AdaptiveLimit inboundLimit;

    /** A policy that admits everything. */
    public Policy(Services services, KeyMemory memory) {
        this(services, RuleGuards.none(services, memory), RuleGuards.none(services, memory), List.of(), null, null);
    }

    private Policy(
            Services services,
            RuleGuards enforced,
            RuleGuards shadow,
            List<Guard> customGuards,
            @Nullable PermitStore store,
            @Nullable AdaptiveLimit inboundLimit) {
        this.services = services;
        this.enforced = enforced;
        this.shadow = shadow;
        this.customGuards = customGuards;
        this.store = store;
        this.inboundLimit = inboundLimit;
    }

    public Policy withRules(RuleSet next) {
        return new Policy(
                services,
                enforced.next(next.only(Rule::enforces)),
                shadow.next(next.only(rule -> !rule.enforces())),
                customGuards,
                store,
                inboundLimit);
    }

    public Policy withGuard(Guard guard) {
        List<Guard> guards = Stream.concat(customGuards.stream(), Stream.of(new CustomGuard(guard, services.faults())))
                .toList();
        return new Policy(services, enforced, shadow, guards, store, inboundLimit);
    }

    public Policy withStore(PermitStore next) {
        return new Policy(services, enforced, shadow, customGuards, next, inboundLimit);
    }

    public Policy withInboundLimit(AdaptiveLimit limit) {
        return new Policy(services, enforced, shadow, customGuards, store, limit);
    }

    /** Whether a rule names this very resource. There are only as many of those as rules, so they are always kept. */
    public boolean names(String resource) {
        return enforced.names(resource) || shadow.names(resource);
    }

    /** Compiles the guards of a resource. */
    public Plan plan(String resource) {
        PlanBuilder plan = new PlanBuilder(services, store, resource, enforced.states());
        enforced.addTo(plan, resource);
        for (Guard guard : customGuards) {
            if (guard.appliesTo(resource)) {
                plan.add(PlanBuilder.Stage.LOCAL, guard);
            }
        }
        // Last of the local guards, so that calls that a rule refuses do not count as demand.
        if (inboundLimit != null) {
            plan.addForServer(inboundLimit.inboundGuard("adaptive"));
        }
        Plan shadowPlan = shadowPlan(resource);
        if (shadowPlan != null) {
            plan.add(PlanBuilder.Stage.SHADOW, new ShadowGuard(shadowPlan, services));
        }
        return plan.build(this);
    }

    private @Nullable Plan shadowPlan(String resource) {
        if (shadow.rules().isEmpty()) {
            return null;
        }
        PlanBuilder plan = new PlanBuilder(services, store, resource, shadow.states());
        shadow.addTo(plan, resource);
        return plan.isEmpty() ? null : plan.build(this);
    }

    Services services() {
        return services;
    }
}
