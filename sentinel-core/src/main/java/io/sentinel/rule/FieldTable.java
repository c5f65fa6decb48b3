package io.sentinel.rule;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a type of rule, or of an object inside a rule. Checks, copies, equality, rule documents and the
 * dashboard's forms all follow it. A bean fills its table as its class is initialized, and it never changes after that.
 *
 * @param <T> the bean
 */
public final class FieldTable<T> {

    private final String title;
    private final Supplier<T> blank;
    private final List<RuleField<T>> fields = new ArrayList<>();
    private final List<RuleField<T>> view = Collections.unmodifiableList(fields);
    private @Nullable String section = "limit";
    private List<String> headline = List.of();
    private boolean knownToAlibaba;

    FieldTable(String title, Supplier<T> blank) {
        this.title = title;
        this.blank = blank;
    }

    FieldTable<T> knownToAlibaba() {
        knownToAlibaba = true;
        return this;
    }

    /** Adds a field. Its default is what a new bean holds, and a getter gives null for a field that is not set. */
    <V> RuleField<T> add(String name, FieldType<V> type, Function<T, @Nullable V> getter, BiConsumer<T, V> setter) {
        RuleField<T> field = new RuleField<>(this, name, type, getter, setter, section);
        fields.add(field);
        return field;
    }

    /** Forms show the fields that follow under the heading with this label. */
    void section(String label) {
        section = label;
    }

    /** Forms do not show the fields that follow, and an edit keeps their values. */
    void noSection() {
        section = null;
    }

    void summarize(String... names) {
        headline = List.of(names);
    }

    /** What messages call such an object, such as {@code a flow rule}. */
    public String title() {
        return title;
    }

    /** A new bean, with every field at its default. */
    public T create() {
        return blank.get();
    }

    /** In the order of the form. */
    public List<RuleField<T>> fields() {
        return view;
    }

    /** The fields that a one-line summary is made of; the value of the first selects its wording. May be empty. */
    public List<String> headline() {
        return headline;
    }

    /** Whether Alibaba Sentinel has such objects too, so that its clients take them and its tools add to them. */
    public boolean isKnownToAlibaba() {
        return knownToAlibaba;
    }

    /** If a condition does not hold in the bean, what it asks for: {@code grade is 1 (rate)}. */
    Optional<String> unmet(RuleField.Condition condition, Object bean) {
        String name = condition.path().split("\\.", 2)[0];
        RuleField<T> field = fields.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        return condition.values().contains(Objects.toString(field.get(bean), ""))
                ? Optional.empty()
                : Optional.of(condition.values().stream()
                        .map(field.type()::describe)
                        .collect(Collectors.joining(" or ", name + " is ", "")));
    }

    void check(Object bean, String prefix, List<RuleFault> faults) {
        fields.forEach(field -> field.check(bean, prefix + field.name(), faults));
    }
}
