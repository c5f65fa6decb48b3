package io.sentinel.internal.guard;

import io.sentinel.internal.rule.Matches;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.RuleConstant;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which callers a rule's {@code limitApp} covers. */
final class Origins {
    private Origins() {}

    /** The origins that these rules name, which a rule for {@code other} among them leaves out. */
    static Set<String> namedBy(Matches<? extends AbstractRule> rules) {
        return rules.certain().stream()
                .filter(rule -> !coversAll(rule) && !coversEachOther(rule))
                .flatMap(rule -> rule.origins().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Null if the rule covers every caller. */
    static @Nullable Predicate<String> coveredBy(AbstractRule rule, Set<String> named) {
        if (coversAll(rule)) {
            return null;
        }
        return coversEachOther(rule)
                ? origin -> !origin.isEmpty() && !named.contains(origin)
                : rule.origins()::contains;
    }

    static boolean coversAll(AbstractRule rule) {
        return rule.getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT);
    }

    static boolean coversEachOther(AbstractRule rule) {
        return rule.getLimitApp().equals(RuleConstant.LIMIT_APP_OTHER);
    }
}
