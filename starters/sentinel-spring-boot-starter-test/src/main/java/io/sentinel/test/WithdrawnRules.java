package io.sentinel.test;

import io.sentinel.Rules;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import java.util.ArrayList;
import java.util.List;

/**
 * The application's rules that a test's own have taken the place of. A higher tier alone would replace only those that
 * it restates, and a test that allows 5 calls a second would still meet the application's limit for a day.
 */
final class WithdrawnRules {

    private record Withdrawal<R extends Rule>(RuleOwner owner, RuleType<R> type, List<R> before, List<R> after) {

        /** What the owner has loaded since is newer, and stays. */
        void undo(Rules rules) {
            if (rules.loadedBy(owner, type).equals(after)) {
                rules.load(owner, type, before);
            }
        }
    }

    private final Rules rules;
    private final List<Withdrawal<?>> withdrawals = new ArrayList<>();

    WithdrawnRules(Rules rules) {
        this.rules = rules;
    }

    /** Withdraws each rule with the type and resource of one of {@code test}'s, and puts all others back. */
    synchronized void makeWayFor(RuleOwner test) {
        withdrawals.forEach(withdrawal -> withdrawal.undo(rules));
        withdrawals.clear();
        for (RuleOwner owner : LoadedRules.of(rules).byOwner().keySet()) {
            if (!owner.equals(test)) {
                RuleType.values().forEach(type -> withdraw(owner, type, test));
            }
        }
    }

    private <R extends Rule> void withdraw(RuleOwner owner, RuleType<R> type, RuleOwner test) {
        List<String> taken =
                rules.loadedBy(test, type).stream().map(Rule::subject).toList();
        List<R> before = rules.loadedBy(owner, type);
        List<R> after =
                before.stream().filter(rule -> !taken.contains(rule.subject())).toList();
        if (after.size() < before.size()) {
            rules.load(owner, type, after);
            withdrawals.add(new Withdrawal<>(owner, type, before, after));
        }
    }
}
