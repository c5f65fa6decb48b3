package io.sentinel.spring.observe;

import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import java.util.List;

/**
 * The Spring event that says that an owner's rules of one type have been replaced with different ones.
 *
 * @param rules copies of what the owner has loaded now, in force or not
 */
public record RulesChange(RuleType<?> type, RuleOwner owner, List<Rule> rules) {

    public RulesChange {
        rules = List.copyOf(rules);
    }
}
