package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.internal.rules.Matches;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.CallRule;
import io.sentinel.rule.RuleType;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The {@code call} rules in force, compiled once for each resource. They have no state to carry over. It is thread-safe. */
final class CallRules {

    private final Supplier<RuleSet> inForce;
    private final int mostResources;
    private volatile Compiled compiled = new Compiled(RuleSet.EMPTY, true, Map.of());

    CallRules(Supplier<RuleSet> inForce, int mostResources) {
        this.inForce = inForce;
        this.mostResources = mostResources;
    }

    boolean isEmpty() {
        return current().empty();
    }

    CallSpec of(String resource) {
        Compiled rules = current();
        CallSpec spec = rules.empty() ? CallSpec.NONE : rules.byResource().get(resource);
        if (spec == null) {
            spec = compile(rules.source().matching(RuleType.CALL, resource));
            if (rules.byResource().size() < mostResources) {
                rules.byResource().put(resource, spec);
            }
        }
        return spec;
    }

    /** A regex that could not decide the name may limit a call, but may not declare it safe to repeat. */
    private static CallSpec compile(Matches<CallRule> matches) {
        CallSpec spec = CallSpec.NONE;
        for (CallRule rule : matches.all()) {
            boolean doubtful = Boolean.TRUE.equals(rule.getIdempotent())
                    && !matches.certain().contains(rule);
            spec = spec.and(new CallSpec(
                    Objects.requireNonNullElse(rule.getTimeoutMs(), 0L) * MILLISECOND,
                    Objects.requireNonNullElse(rule.getMaxAttempts(), 0),
                    doubtful ? null : rule.getIdempotent()));
        }
        return spec;
    }

    @SuppressWarnings("ReferenceEquality") // Each change of the rules makes a new set.
    private Compiled current() {
        RuleSet rules = inForce.get();
        Compiled known = compiled;
        if (known.source() != rules) {
            known = new Compiled(rules, rules.all(RuleType.CALL).isEmpty(), new ConcurrentHashMap<>());
            compiled = known;
        }
        return known;
    }

    private record Compiled(RuleSet source, boolean empty, Map<String, CallSpec> byResource) {}
}
