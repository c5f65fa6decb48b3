package io.sentinel.internal.rules;

import io.sentinel.internal.access.OwnedCopies;
import io.sentinel.rule.Overrides;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Every owner's rules of one type, and which of them are in force. Not thread-safe.
 *
 * @param <R> the rule bean
 */
public final class RuleTiers<R extends Rule> {

    private final RuleType<R> type;
    private final Map<RuleOwner, List<R>> byOwner = new LinkedHashMap<>();

    public RuleTiers(RuleType<R> type) {
        this.type = type;
    }

    /** Replaces an owner's rules with copies of these, and says whether that changed anything. */
    public boolean put(RuleOwner owner, Collection<R> rules) {
        List<R> copies = rules.stream()
                .map(rule -> OwnedCopies.of(type.ruleClass().cast(rule), owner))
                .toList();
        List<R> before = copies.isEmpty() ? byOwner.remove(owner) : byOwner.put(owner, copies);
        return !copies.equals(before == null ? List.of() : before);
    }

    public Set<RuleOwner> owners() {
        return new LinkedHashSet<>(byOwner.keySet());
    }

    public List<R> of(RuleOwner owner) {
        return byOwner.getOrDefault(owner, List.of());
    }

    /** The rules that apply: those that no higher tier restates. */
    public List<R> inForce() {
        return select(Overrides::kept);
    }

    /** The rules that a higher tier replaces. */
    public List<R> replaced() {
        return select(Overrides::replaced);
    }

    private List<R> select(BiFunction<Overrides, R, Optional<R>> part) {
        Map<RuleOwner.Tier, Overrides> above = new EnumMap<>(RuleOwner.Tier.class);
        List<R> selected = new ArrayList<>();
        byOwner.forEach((owner, rules) -> {
            Overrides overrides = above.computeIfAbsent(owner.tier(), this::overridesOf);
            rules.forEach(rule -> part.apply(overrides, rule).ifPresent(selected::add));
        });
        return selected;
    }

    private Overrides overridesOf(RuleOwner.Tier tier) {
        return Overrides.by(byOwner.entrySet().stream()
                .filter(owned -> owned.getKey().tier().compareTo(tier) > 0)
                .flatMap(owned -> owned.getValue().stream())
                .toList());
    }
}
