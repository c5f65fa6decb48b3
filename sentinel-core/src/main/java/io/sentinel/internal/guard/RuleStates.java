package io.sentinel.internal.guard;

import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.rule.RuleSet;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The state of every flow, hot-parameter, gateway and degrade rule of one rule set. Immutable. */
final class RuleStates {
    private static final List<RuleType<?>> TYPES =
            List.of(RuleType.FLOW, RuleType.PARAM_FLOW, RuleType.GW_FLOW, RuleType.DEGRADE);

    private final KeyMemory memory;
    private final List<Rule> rules = new ArrayList<>();

    /** By instance, as comparing two rules by their fields is slow. */
    private final IdentityHashMap<Rule, RuleState> byRule = new IdentityHashMap<>();

    RuleStates(KeyMemory memory) {
        this.memory = memory;
    }

    RuleState of(Rule rule) {
        return Objects.requireNonNull(byRule.get(rule));
    }

    /**
     * The states for the next rules. A rule that has not changed keeps its own. Otherwise it gets what is left by a rule
     * of the same identity, which leaves out the threshold; or else a new one. States that no rule takes are closed.
     */
    RuleStates next(RuleSet ruleSet) {
        RuleStates next = new RuleStates(memory);
        TYPES.forEach(type -> next.rules.addAll(ruleSet.all(type)));
        for (Rule rule : next.rules) {
            if (byRule.containsKey(rule)) {
                next.byRule.put(rule, of(rule));
            }
        }
        List<Rule> left = next.takeOver(this, next.without(rules), rule -> rule);
        left = next.takeOver(this, left, RuleStates::identity);
        left.forEach(rule -> of(rule).close());
        next.without(next.rules).forEach(rule -> next.byRule.put(rule, new RuleState(memory)));
        return next;
    }

    private List<Rule> without(List<Rule> candidates) {
        return candidates.stream().filter(rule -> !byRule.containsKey(rule)).toList();
    }

    /** Gives each rule that has no state yet that of an earlier rule with an equal key. Returns those left over. */
    private List<Rule> takeOver(RuleStates previous, List<Rule> earlier, Function<Rule, Object> key) {
        Map<Object, Deque<Rule>> unclaimed = new LinkedHashMap<>();
        earlier.forEach(rule -> unclaimed
                .computeIfAbsent(key.apply(rule), unused -> new ArrayDeque<>(1))
                .add(rule));
        for (Rule rule : unclaimed.isEmpty() ? List.<Rule>of() : without(rules)) {
            Deque<Rule> alike = unclaimed.get(key.apply(rule));
            if (alike != null && !alike.isEmpty()) {
                byRule.put(rule, previous.of(alike.remove()));
            }
        }
        return unclaimed.values().stream().flatMap(Deque::stream).toList();
    }

    private static Object identity(Rule rule) {
        if (rule instanceof FlowRule flow) {
            return FlowGuard.identity(flow);
        }
        return rule instanceof DegradeRule degrade ? BreakerGuard.identity(degrade) : ParamGuard.identity(rule);
    }
}
