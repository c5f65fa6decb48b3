package io.sentinel.internal.authority;

import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.rules.Matches;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.RuleType;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The authority rules. They have no state. */
public final class AuthorityRules implements Feature {

    /** By instance, as the rule set hands out the same ones. */
    private final IdentityHashMap<AuthorityRule, AuthoritySpec> specs = new IdentityHashMap<>();

    @Override
    public Feature with(RuleSet rules) {
        AuthorityRules next = new AuthorityRules();
        for (AuthorityRule rule : rules.all(RuleType.AUTHORITY)) {
            next.specs.put(
                    rule, new AuthoritySpec(rule, rule.strategy() == AuthorityRule.Strategy.DENY, rule.origins()));
        }
        return next;
    }

    @Override
    public void addTo(ChainBuilder chain) {
        Matches<AuthorityRule> matches = chain.rules().matching(RuleType.AUTHORITY, chain.resource());
        if (!matches.all().isEmpty()) {
            chain.add(ChainBuilder.Stage.LOCAL, new AuthorityGuard(specsOf(matches.all()), specsOf(matches.certain())));
        }
    }

    private List<AuthoritySpec> specsOf(List<AuthorityRule> rules) {
        return rules.stream()
                .map(rule -> Objects.requireNonNull(specs.get(rule)))
                .toList();
    }

    /** The bean is only for refusals to carry. */
    record AuthoritySpec(AuthorityRule rule, boolean denies, Set<String> origins) {}
}
