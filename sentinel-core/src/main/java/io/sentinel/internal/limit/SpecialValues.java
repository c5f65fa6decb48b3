package io.sentinel.internal.limit;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.rule.ParamFlowItem;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values of a hot-parameter rule that have a count of their own. Immutable.
 *
 * <p>A rule file has only text, and a request's parts are text whatever type the handler gives them. So a value matches
 * an item of its own type first, and otherwise any item that reads the same: 7, 7L and "7" all match an item 7.
 */
final class SpecialValues {

    /** Longer text is no number, and is not parsed. */
    private static final int LONGEST_NUMBER = 64;

    private final Map<Object, Limit> byValue = new HashMap<>();
    private final Map<String, Limit> byText = new HashMap<>();

    /** The items that are typed as numbers, by their value, so that "007" and "+7" are found too. */
    private final Map<BigDecimal, Match> byNumber = new TreeMap<>();

    private final Set<String> classNames = new HashSet<>();

    SpecialValues(List<ParamFlowItem> items, DoubleFunction<Limit> limitOf) {
        for (ParamFlowItem item : items) {
            Object value = item.value();
            Limit limit = limitOf.apply(Objects.requireNonNull(item.getCount()));
            byValue.put(value, limit);
            byText.put(value.toString(), limit);
            classNames.add(Objects.requireNonNullElse(item.getClassType(), ""));
            BigDecimal number = value instanceof Number ? numberOf(value.toString()) : null;
            if (number != null) {
                byNumber.put(number, new Match(value.toString(), limit));
            }
        }
    }

    /** Null if the value has no count of its own. */
    @Nullable
    Match match(Object value) {
        boolean plain = value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Character;
        // Any other object's text is the application's code, and is asked for only if an item names its class.
        if (!plain
                && !(value instanceof Enum<?>)
                && !(value instanceof UUID)
                && !classNames.contains(value.getClass().getName())) {
            return null;
        }
        Limit limit =
                plain ? byValue.get(value) : value instanceof Enum<?> constant ? byText.get(constant.name()) : null;
        if (limit != null) {
            return new Match(value, limit);
        }
        String text = Parameter.textOf(value);
        limit = byText.get(text);
        if (limit != null) {
            return new Match(value, limit);
        }
        boolean mayBeSpeltOtherwise = plain && !byNumber.isEmpty();
        BigDecimal number = mayBeSpeltOtherwise ? numberOf(text) : null;
        return number == null ? null : byNumber.get(number);
    }

    private static @Nullable BigDecimal numberOf(String text) {
        String trimmed = text.strip();
        if (trimmed.isEmpty()
                || trimmed.length() > LONGEST_NUMBER
                || !Character.isDigit(trimmed.charAt(trimmed.length() - 1))) {
            return null;
        }
        try {
            return new BigDecimal(trimmed);
        } catch (NumberFormatException noNumber) {
            return null;
        }
    }

    /** A value's limit, and the key that it is counted under, which is the same however a number is spelt. */
    record Match(Object key, Limit limit) {}
}
