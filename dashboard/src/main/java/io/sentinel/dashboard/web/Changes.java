package io.sentinel.dashboard.web;

import io.sentinel.dashboard.rules.InstanceRules;
import io.sentinel.dashboard.rules.InstanceRules.Sourced;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Puts into words what a change of the saved rules does, before or after it is made. */
@Component
final class Changes {

    static final int MAX_LINES = 100;

    private final InstanceRules instanceRules;
    private final Words words;

    Changes(InstanceRules instanceRules, Words words) {
        this.instanceRules = instanceRules;
        this.words = words;
    }

    record Line(boolean added, RuleSummary rule) {}

    /** A difference: an edited rule is a removed line and an added one. */
    record Lines(List<Line> shown, int more) {}

    /** @param source where the application has the rule from; empty for one that is saved here */
    record Affected(RuleSummary rule, String source) {}

    /** Some rules, of which at most {@link #MAX_LINES} are shown. */
    record Group(List<Affected> shown, int more) {}

    /** The rules that stop applying, and those that apply beside the new ones. */
    record Effects(Group replaced, Group remaining) {}

    Lines between(List<? extends Rule> before, List<? extends Rule> after) {
        Set<Rule> was = new HashSet<>(before);
        Set<Rule> is = new HashSet<>(after);
        List<Rule> changed = Stream.<Rule>concat(before.stream(), after.stream())
                .filter(rule -> was.contains(rule) != is.contains(rule))
                .sorted(Comparator.comparing(Rule::subject))
                .toList();
        return new Lines(
                changed.stream()
                        .limit(MAX_LINES)
                        .map(rule -> new Line(is.contains(rule), RuleSummary.of(rule, words)))
                        .toList(),
                Math.max(0, changed.size() - MAX_LINES));
    }

    /** What saving a whole document does to the rules that instances have from elsewhere. */
    Effects ofDocument(String app, RuleType<?> type, List<? extends Rule> after) {
        return effects(app, type, after, List.of(), List.of(), rule -> true);
    }

    /**
     * What saving one rule does to the others on its subject.
     *
     * @param outgoing the saved rule that is being edited, if there is one
     * @param others the other saved rules
     */
    Effects ofRule(String app, Rule rule, List<Rule> outgoing, List<Rule> others) {
        List<Rule> after = Stream.concat(others.stream(), Stream.of(rule)).toList();
        return effects(
                app,
                rule.type(),
                after,
                outgoing,
                others,
                other -> other.subject().equals(rule.subject()));
    }

    private <R extends Rule> Effects effects(
            String app,
            RuleType<R> type,
            List<? extends Rule> after,
            List<Rule> outgoing,
            List<Rule> staying,
            Predicate<Rule> relevant) {
        Set<Sourced<R>> before = new HashSet<>(instanceRules.lowerTiers(app, type));
        List<Sourced<R>> lower = instanceRules.lowerTiers(app, type, after);
        return new Effects(
                group(outgoing.stream(), lower.stream().filter(each -> each.overridden() && !before.contains(each))),
                group(
                        staying.stream().filter(relevant),
                        lower.stream().filter(each -> !each.overridden() && relevant.test(each.rule()))));
    }

    private Group group(Stream<Rule> saved, Stream<? extends Sourced<?>> lower) {
        List<Map.Entry<Rule, String>> all = Stream.concat(
                        saved.map(rule -> Map.entry(rule, "")),
                        lower.map(each -> Map.<Rule, String>entry(each.rule(), each.source())))
                .toList();
        return new Group(
                all.stream()
                        .limit(MAX_LINES)
                        .map(each -> new Affected(RuleSummary.of(each.getKey(), words), each.getValue()))
                        .toList(),
                Math.max(0, all.size() - MAX_LINES));
    }
}
