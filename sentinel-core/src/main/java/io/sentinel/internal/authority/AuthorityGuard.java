package io.sentinel.internal.authority;

import io.sentinel.block.AuthorityException;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All the authority rules of a resource: a deny-list wins, and allow-lists add up. */
final class AuthorityGuard implements ChainGuard {

    private final Map<String, AuthorityRule> denied = new HashMap<>();
    private final Set<String> allowed = new HashSet<>();
    private final @Nullable AuthorityRule firstAllowList;

    /** Only the rules that are {@code certain} to cover the resource may allow an origin. */
    AuthorityGuard(List<AuthorityRules.AuthoritySpec> all, List<AuthorityRules.AuthoritySpec> certain) {
        all.stream()
                .filter(spec -> spec.denies())
                .forEach(spec -> spec.origins().forEach(origin -> denied.putIfAbsent(origin, spec.rule())));
        certain.stream().filter(spec -> !spec.denies()).forEach(spec -> allowed.addAll(spec.origins()));
        firstAllowList = all.stream()
                .filter(spec -> !spec.denies())
                .map(spec -> spec.rule())
                .findFirst()
                .orElse(null);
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
