package io.sentinel.rule;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Anything that can be loaded into the engine. Rules compare by their fields, and are not thread-safe. */
public abstract class Rule {

    private @Nullable Provenance provenance;

    Rule() {}

    /** The kind of document that this rule belongs in. */
    public abstract RuleType<?> type();

    /** What the rule is about: a resource, a pattern or an API group. Empty for a system rule. */
    public abstract String subject();

    /** False for a shadow rule, which only reports what it would refuse. */
    public boolean enforces() {
        return true;
    }

    /** Everything that keeps this rule from being loaded; empty if it is valid. */
    public final List<RuleFault> faults() {
        Checks checks = new Checks();
        check(checks);
        return checks.faults();
    }

    /** The fields of this valid rule that do not do what they seem to say, wherever it runs. The engine logs them. */
    public final List<RuleWarning> warnings() {
        return Warnings.of(this);
    }

    /** The further fields that do nothing in this particular application. */
    public final List<RuleWarning> warningsIn(RuleWarning.Application application) {
        return Warnings.in(application, this);
    }

    /** Who loaded this rule. Present only on a copy that came from the engine and has not been changed since. */
    public final Optional<RuleOwner> source() {
        return provenance != null && provenance.fields().equals(fields())
                ? Optional.of(provenance.owner())
                : Optional.empty();
    }

    /**
     * Whether this rule, in a higher tier, replaces all or a part of {@code other}: both limit the same thing, whatever
     * their thresholds. See {@link Overrides}.
     */
    public final boolean restates(Rule other) {
        return !Collections.disjoint(claims(), other.claims());
    }

    /** Narrows the type at the end of a chain of setters. */
    public final <T extends Rule> T as(Class<T> type) {
        return type.cast(this);
    }

    abstract void check(Checks checks);

    /** A snapshot of every field by its name in documents; the basis of equality. */
    abstract Fields fields();

    /** What the rule limits, without its threshold and without what happens when that is reached. */
    abstract List<Object> targets();

    /** A shadow rule contests only other shadow rules: trying one out must never switch a real rule off. */
    final List<Object> claims() {
        return targets().stream().map(this::claimOn).toList();
    }

    final Object claimOn(Object target) {
        return List.of(type(), enforces(), target);
    }

    /** The part of this rule whose targets are wanted; null if there is none. Only a system rule has several. */
    @Nullable
    Rule part(Predicate<Object> wanted) {
        return targets().stream().allMatch(wanted) ? this : null;
    }

    /** A deep copy, without the provenance. */
    abstract Rule duplicate();

    final Rule copy(@Nullable RuleOwner owner) {
        Rule copy = duplicate();
        copy.provenance = owner == null ? provenance : new Provenance(owner, fields());
        return copy;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Rule rule && type().equals(rule.type()) && fields().equals(rule.fields());
    }

    @Override
    public final int hashCode() {
        return fields().hashCode();
    }

    @Override
    public final String toString() {
        return getClass().getSimpleName() + fields();
    }

    private record Provenance(RuleOwner owner, Fields fields) {}
}
