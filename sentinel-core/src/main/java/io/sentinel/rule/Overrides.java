package io.sentinel.rule;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the rules of higher {@linkplain RuleOwner.Tier tiers} do to a rule of a lower one. They replace only a rule that
 * they restate: one with the same type, resource, grade, callers, strategy, interval, key and kind of list. Each
 * threshold of a system rule is replaced by itself. Immutable.
 */
public final class Overrides {
    private final Set<Object> claims;

    private Overrides(Set<Object> claims) {
        this.claims = claims;
    }

    public static Overrides by(Collection<? extends Rule> higher) {
        return new Overrides(
                higher.stream().flatMap(rule -> rule.claims().stream()).collect(Collectors.toSet()));
    }

    /** What stays in force of {@code lower}: itself, nothing, or a system rule with fewer thresholds. */
    public <R extends Rule> Optional<R> kept(R lower) {
        return touches(lower) ? part(lower, false) : Optional.of(lower);
    }

    /** The rest of {@code lower}, which is not in force. */
    public <R extends Rule> Optional<R> replaced(R lower) {
        return touches(lower) ? part(lower, true) : Optional.empty();
    }

    private boolean touches(Rule lower) {
        return !claims.isEmpty() && lower.claims().stream().anyMatch(claims::contains);
    }

    @SuppressWarnings("unchecked") // A part of a rule is of the rule's class.
    private <R extends Rule> Optional<R> part(R lower, boolean replaced) {
        return Optional.ofNullable((R) lower.part(target -> claims.contains(lower.claimOn(target)) == replaced));
    }
}
