package io.sentinel.rule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link FieldTable}.
 *
 * @param <T> the bean that has the field
 */
public final class RuleField<T> {

    /** That another field of the bean, given by its path, has one of these values. An unset field reads as empty. */
    public record Condition(String path, List<String> values) {}

    /** What the field stands for while all the conditions hold. The label names its words in the dashboard. */
    public record Meaning(@Nullable String label, List<Condition> conditions) {}

    private final FieldTable<T> table;
    private final String name;
    private final FieldType<Object> type;
    private final Function<T, @Nullable Object> getter;
    private final BiConsumer<T, Object> setter;
    private final @Nullable String section;
    private final List<Function<T, @Nullable String>> checks = new ArrayList<>();
    private final List<Condition> shownWhen = new ArrayList<>();
    private final List<Meaning> meanings = new ArrayList<>();
    private Predicate<T> inUse = bean -> true;
    private @Nullable Object suggestion;
    private @Nullable String companion;
    private boolean stated;
    private boolean omittedAtDefault;

    @SuppressWarnings("unchecked") // FieldTable.add has made sure that the type, the getter and the setter agree.
    RuleField(
            FieldTable<T> table,
            String name,
            FieldType<?> type,
            Function<T, ?> getter,
            BiConsumer<T, ?> setter,
            @Nullable String section) {
        this.table = table;
        this.name = name;
        this.type = (FieldType<Object>) type;
        this.getter = (Function<T, @Nullable Object>) getter;
        this.setter = (BiConsumer<T, Object>) setter;
        this.section = section;
    }

    /** Adds a check that involves other fields. It gives what the field accepts, or null if the value is valid. */
    RuleField<T> check(Function<T, @Nullable String> check) {
        checks.add(check);
        return this;
    }

    /** @param accepted what the field may hold, worded to follow "use" */
    RuleField<T> must(Predicate<T> valid, String accepted) {
        return check(bean -> valid.test(bean) ? null : accepted);
    }

    /** The field may not be unset, blank or empty. */
    RuleField<T> required(String accepted) {
        return requiredIf(bean -> true, accepted);
    }

    RuleField<T> requiredIf(Predicate<T> needed, String accepted) {
        return must(
                bean -> !needed.test(bean)
                        || !(isEmpty(get(bean)) || String.valueOf(get(bean)).isBlank()),
                accepted);
    }

    RuleField<T> regexIf(Predicate<T> isRegex) {
        return check(bean -> {
            try {
                if (isRegex.test(bean)) {
                    Pattern.compile(Objects.toString(get(bean), ""));
                }
                return null;
            } catch (PatternSyntaxException e) {
                return "a Java regular expression (" + e.getDescription() + ")";
            }
        });
    }

    /** The field has an effect only while another has one of these values. Otherwise forms hide it, and setting it is a warning. */
    RuleField<T> shownWhen(String path, Object... values) {
        shownWhen.add(condition(path, values));
        return this;
    }

    /** As {@link #shownWhen}, and at other times the field is not checked either. */
    RuleField<T> onlyWhen(String other, Object... values) {
        inUse = inUse.and(bean -> table.unmet(condition(other, values), bean).isEmpty());
        return shownWhen(other, values);
    }

    /** Gives the field another label than its path. */
    RuleField<T> label(String label) {
        meanings.add(new Meaning(label, List.of()));
        return this;
    }

    /** Gives the field this label while another one has this value. */
    RuleField<T> label(String label, String other, Object value) {
        meanings.add(new Meaning(label, List.of(condition(other, value))));
        return this;
    }

    RuleField<T> suggesting(Object value) {
        suggestion = value;
        return this;
    }

    RuleField<T> statedWith(String other) {
        companion = other;
        return this;
    }

    RuleField<T> stated() {
        stated = true;
        return this;
    }

    RuleField<T> omittedAtDefault() {
        omittedAtDefault = true;
        return this;
    }

    private static Condition condition(String path, Object... values) {
        return new Condition(path, Arrays.stream(values).map(String::valueOf).toList());
    }

    /** The name in documents, such as {@code limitApp}. */
    public String name() {
        return name;
    }

    public FieldType<?> type() {
        return type;
    }

    /** The value in a bean of the field's table; null if it is not set. */
    public @Nullable Object get(Object bean) {
        return getter.apply(cast(bean));
    }

    public void set(Object bean, Object value) {
        setter.accept(cast(bean), value);
    }

    public @Nullable Object defaultValue() {
        return getter.apply(table.create());
    }

    /** What a new form starts with: the default, unless that is a poor start. */
    public @Nullable Object suggestion() {
        return suggestion != null || stated ? suggestion : defaultValue();
    }

    /**
     * Whether a document must state the field, because its default is valid but gives a rule that nobody meant. Where
     * a table has several such fields, one of them is enough.
     */
    public boolean mustBeStated() {
        return stated;
    }

    /** The field that a document must state beside this one, as its default would make this one meaningless. */
    public @Nullable String companion() {
        return companion;
    }

    /** Whether documents leave the default out, which for our own additions gives exactly Alibaba's form. */
    public boolean isOmittedAtDefault() {
        return omittedAtDefault;
    }

    /** The label of the form's section that shows the field; null if forms do not show it. */
    public @Nullable String section() {
        return section;
    }

    /** At least one. Their conditions exclude each other, and a null label stands for the field's path. */
    public List<Meaning> meanings() {
        return (meanings.isEmpty() ? Stream.of(new Meaning(null, List.of())) : meanings.stream())
                .map(own -> new Meaning(
                        own.label(),
                        Stream.concat(shownWhen.stream(), own.conditions().stream())
                                .toList()))
                .toList();
    }

    /** Reports the first of the field's own checks that fails, or else whatever its type does not accept. */
    void check(Object bean, String path, List<RuleFault> faults) {
        if (!inUse.test(cast(bean))) {
            return;
        }
        Object value = get(bean);
        for (Function<T, @Nullable String> check : checks) {
            String accepted = check.apply(cast(bean));
            if (accepted != null) {
                faults.add(new RuleFault(path, isEmpty(value) ? null : value, accepted));
                return;
            }
        }
        if (value != null) {
            type.check(value, path, faults);
        }
    }

    /** In a shallow copy of a bean, replaces a value that can change with a copy of its own. */
    void unshare(Object copy) {
        Object value = type.isSingle() ? null : get(copy);
        if (value != null) {
            set(copy, type.copy(value));
        }
    }

    private static boolean isEmpty(@Nullable Object value) {
        return value == null
                || "".equals(value)
                || (value instanceof Collection<?> items && items.isEmpty())
                || (value instanceof Map<?, ?> entries && entries.isEmpty());
    }

    @SuppressWarnings("unchecked") // The getter or setter that receives it checks its class.
    private T cast(Object bean) {
        return (T) bean;
    }
}
