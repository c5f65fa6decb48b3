package io.sentinel.internal.guard;

import io.sentinel.block.AuthorityException;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All the authority rules of a resource: a deny-list wins, and allow-lists add up. */
final class AuthorityGuard implements Guard {

    private final Map<String, AuthorityRule> denied = new HashMap<>();
    private final Set<String> allowed = new HashSet<>();
    private final @Nullable AuthorityRule firstAllowList;

    private AuthorityGuard(List<AuthorityRule> rules) {
        AuthorityRule first = null;
        for (AuthorityRule rule : rules) {
            if (rule.strategy() == AuthorityRule.Strategy.DENY) {
                rule.origins().forEach(origin -> denied.putIfAbsent(origin, rule));
            } else {
                allowed.addAll(rule.origins());
                first = first == null ? rule : first;
            }
        }
        firstAllowList = first;
    }

    static void addTo(PlanBuilder plan, List<AuthorityRule> rules) {
        if (!rules.isEmpty()) {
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
