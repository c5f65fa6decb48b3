package io.sentinel.internal.guard;

import io.sentinel.block.AuthorityException;
import io.sentinel.internal.rule.Matches;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All the authority rules of a resource: a deny-list wins, and allow-lists add up. */
final class AuthorityGuard implements Guard {

    private final Map<String, AuthorityRule> denied = new HashMap<>();
    private final Set<String> allowed = new HashSet<>();
    private final @Nullable AuthorityRule firstAllowList;

    private AuthorityGuard(Matches<AuthorityRule> rules) {
        AuthorityRule first = null;
        for (AuthorityRule rule : rules.all()) {
            if (rule.strategy() == AuthorityRule.Strategy.DENY) {
                rule.origins().forEach(origin -> denied.putIfAbsent(origin, rule));
            } else {
                first = first == null ? rule : first;
            }
        }
        for (AuthorityRule rule : rules.certain()) {
            if (rule.strategy() != AuthorityRule.Strategy.DENY) {
                allowed.addAll(rule.origins());
            }
        }
        firstAllowList = first;
    }

    static void addTo(PlanBuilder plan, Matches<AuthorityRule> rules) {
        if (!rules.all().isEmpty()) {
            plan.addForServer(new AuthorityGuard(rules));
        }
    }

    @Override
    public Permit reserve(Call call) {
        String origin = call.caller().origin();
        AuthorityRule refusing = denied.get(origin);
        if (refusing == null && !allowed.contains(origin)) {
            refusing = firstAllowList;
        }
        return refusing == null
                ? Permit.FREE
                : new Permit.Refused(new AuthorityException(call.resource(), origin, refusing));
    }
}
