package io.sentinel.internal.guard;

import io.sentinel.internal.Services;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.rule.RuleSet;
import io.sentinel.rule.RuleType;

/** One set of rules, with their state. Immutable. */
record RuleGuards(RuleSet rules, SystemGuards system, Meters meters, RuleStates states) {

    static RuleGuards none(Services services, KeyMemory memory) {
        return new RuleGuards(RuleSet.EMPTY, new SystemGuards(services), Meters.NONE, new RuleStates(memory));
    }

    RuleGuards next(RuleSet next) {
        return new RuleGuards(
                next, system.next(next.all(RuleType.SYSTEM)), meters.next(next.all(RuleType.FLOW)), states.next(next));
    }

    boolean names(String resource) {
        return rules.names(resource) || meters.measures(resource);
    }

    /** Adds the resource's guards in the order in which rules are asked. */
    void addTo(PlanBuilder plan, String resource) {
        AuthorityGuard.addTo(plan, rules.matching(RuleType.AUTHORITY, resource));
        system.addTo(plan);
        ParamGuard.addTo(
                plan, rules.matching(RuleType.GW_FLOW, resource).all(), rules.matching(RuleType.PARAM_FLOW, resource));
        FlowGuard.addTo(plan, rules.matching(RuleType.FLOW, resource), meters);
        BreakerGuard.addTo(plan, rules.breakersOf(resource));
        meters.addTo(plan, resource);
    }
}
