package io.sentinel.rule;

import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A rule, or an object inside one. It is compared, printed and copied by its table of fields. */
abstract class RuleBean implements Cloneable {

    abstract FieldTable<?> table();

    /** A copy that shares nothing that can change. */
    final RuleBean deepCopy() {
        try {
            RuleBean copy = (RuleBean) clone();
            table().fields().forEach(field -> field.unshare(copy));
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RuleBean bean
                && table().equals(bean.table())
                && table().fields().stream().allMatch(field -> Objects.equals(field.get(this), field.get(bean)));
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (RuleField<?> field : table().fields()) {
            hash = 31 * hash + Objects.hashCode(field.get(this));
        }
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        table().fields().stream()
                .filter(field -> field.get(this) != null)
                .forEach(field -> text.add(field.name() + "=" + field.get(this)));
        return text.toString();
    }

    /** For the factories: a duration in a field's unit, which must lose nothing. */
    static int whole(Duration duration, TimeUnit unit) {
        long amount = unit.convert(duration);
        if (!Duration.of(amount, unit.toChronoUnit()).equals(duration) || amount != (int) amount) {
            throw new IllegalArgumentException("The duration is " + duration + "; use a whole number of "
                    + unit.name().toLowerCase(Locale.ROOT) + ", at most " + Integer.MAX_VALUE);
        }
        return (int) amount;
    }
}
