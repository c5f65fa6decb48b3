package io.sentinel.transport;

import io.sentinel.Rules;
import io.sentinel.rule.Overrides;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner.Tier;
import io.sentinel.rule.RuleType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The list that Alibaba's dashboard holds of one type's rules. That dashboard reads the list, and after any change sends
 * all of it back, less what it does not know. So it is shown only the rules that it {@linkplain AlibabaForms#carries
 * carries}, and what it sends is compared with what it was shown: only rules that someone added or edited go into the
 * dashboard's tier. Rules are compared by their {@linkplain AlibabaForms#meaning meaning}. Not thread-safe.
 */
final class AlibabaList<R extends Rule> {

    private final RuleType<R> type;

    /** What the dashboard holds, by meaning; null until it has asked. Its page may be hours older than the rules. */
    private @Nullable Map<Rule, R> listed;

    /** The meanings among those that belong to a lower tier. */
    private Set<Rule> foreign = Set.of();

    /** The meanings that it sent last. A fork may carry more fields, and must see its own rules. */
    private Set<Rule> sentLast = Set.of();

    /** Lower tiers' rules that are in the dashboard's tier only because an edited rule would replace them too. */
    private Set<R> escorts = Set.of();

    AlibabaList(RuleType<R> type) {
        this.type = type;
    }

    /** The rules in force that the dashboard may see. */
    List<R> show(Rules rules) {
        List<R> shown = rules.inForce(type).stream().filter(this::isVisible).toList();
        listed = byMeaning(shown);
        foreign = meanings(shown.stream().filter(rule -> tierOf(rule) != Tier.DASHBOARD || escorts.contains(rule)));
        return shown;
    }

    /** Works out what a list that came back changes, and remembers that the dashboard now holds it. */
    Change<R> receive(Rules rules, List<R> sent) {
        Map<Rule, R> before = listed == null ? byMeaning(show(rules)) : listed;
        Set<Rule> present = meanings(sent.stream());
        List<R> lower = lowerTiers(rules);
        List<R> held = rules.loadedBy(DashboardClient.OWNER, type).stream()
                .filter(rule -> !escorts.contains(rule))
                .toList();

        Set<Rule> untouched = new HashSet<>(foreign);
        lower.forEach(rule -> untouched.addAll(List.of(AlibabaForms.meaning(rule), AlibabaForms.echo(rule))));
        List<R> unseen = held.stream().filter(rule -> !isVisible(rule)).toList();
        unseen.forEach(rule -> untouched.add(AlibabaForms.echo(rule)));
        untouched.retainAll(present);
        List<R> edited = sent.stream()
                .filter(rule -> !untouched.contains(AlibabaForms.meaning(rule)))
                .map(rule -> withItsIds(rule, before, present))
                .toList();

        Overrides overrides = Overrides.by(edited);
        Stream<R> leftAlone = byMeaning(joined(List.copyOf(before.values()), lower)).values().stream()
                .filter(rule -> untouched.contains(AlibabaForms.meaning(rule)));
        List<R> escorted = Stream.concat(leftAlone, lower.stream().filter(rule -> !isVisible(rule)))
                .flatMap(rule -> overrides.replaced(rule).stream())
                .toList();
        List<R> fromSources = loaded(rules, Tier.DATA_SOURCE).stream()
                .flatMap(rule -> {
                    Rule meaning = AlibabaForms.meaning(rule);
                    if (untouched.contains(meaning) || !isVisible(rule)) {
                        return Stream.of(rule);
                    }
                    return before.containsKey(meaning) ? Stream.empty() : overrides.kept(rule).stream();
                })
                .toList();

        listed = byMeaning(joined(sent, edited));
        foreign = untouched;
        sentLast = meanings(edited.stream());
        escorts = Set.copyOf(escorted);
        return new Change<>(joined(joined(edited, unseen), escorted), joined(fromSources, edited));
    }

    private boolean isVisible(R rule) {
        return AlibabaForms.carries(rule) || sentLast.contains(AlibabaForms.meaning(rule));
    }

    /** An edited rule is the successor of a listed one that it restates and that has not come back. */
    private R withItsIds(R sent, Map<Rule, R> before, Set<Rule> present) {
        R same = before.get(AlibabaForms.meaning(sent));
        if (same != null) {
            return same;
        }
        R edited = type.copy(sent);
        before.entrySet().stream()
                .filter(each -> !present.contains(each.getKey()) && sent.restates(each.getValue()))
                .findFirst()
                .ifPresent(original -> AlibabaForms.restoreIds(edited, original.getValue()));
        return edited;
    }

    /** The rules that would be in force if the dashboard had none. */
    private List<R> lowerTiers(Rules rules) {
        List<R> sources = loaded(rules, Tier.DATA_SOURCE);
        Overrides overrides = Overrides.by(sources);
        return joined(
                sources,
                loaded(rules, Tier.APPLICATION).stream()
                        .flatMap(rule -> overrides.kept(rule).stream())
                        .toList());
    }

    /** Whole, also where a higher tier replaces a part. */
    private List<R> loaded(Rules rules, Tier tier) {
        return Stream.concat(rules.inForce(type).stream(), rules.replaced(type).stream())
                .map(rule -> rule.source().orElseThrow())
                .filter(owner -> owner.tier() == tier)
                .distinct()
                .flatMap(owner -> rules.loadedBy(owner, type).stream())
                .toList();
    }

    private static Tier tierOf(Rule rule) {
        return rule.source().orElseThrow().tier();
    }

    private Map<Rule, R> byMeaning(Collection<R> rules) {
        Map<Rule, R> found = new HashMap<>();
        rules.forEach(rule -> found.put(AlibabaForms.meaning(rule), rule));
        return found;
    }

    private static Set<Rule> meanings(Stream<? extends Rule> rules) {
        return rules.map(AlibabaForms::meaning).collect(Collectors.toSet());
    }

    private List<R> joined(List<R> first, List<R> second) {
        return Stream.concat(first.stream(), second.stream())
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /**
     * What follows from a list that the dashboard sent.
     *
     * @param tier the new rules of the dashboard's tier
     * @param saved what a writable data source should hold: the data sources' rules, with the changes made to them
     */
    record Change<R>(List<R> tier, List<R> saved) {}
}
