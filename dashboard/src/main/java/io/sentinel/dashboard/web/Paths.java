package io.sentinel.dashboard.web;

import io.sentinel.datasource.RuleCodec;
import io.sentinel.rule.FieldTable;
import io.sentinel.rule.FieldType;
import io.sentinel.rule.FieldType.Kind;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleField;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Converts between a rule and what a form holds: text by path, such as {@code items[0].pattern}. */
final class Paths {

    /** The two columns of a map's rows. */
    static final String KEY = "key";

    static final String VALUE = "value";

    private Paths() {}

    static Map<String, String> of(Rule rule) {
        Map<String, String> values = new LinkedHashMap<>();
        flatten("", rule.type().table(), rule, values);
        return values;
    }

    private static void flatten(String prefix, FieldTable<?> table, Object bean, Map<String, String> values) {
        // Where any one of several fields will do, the others are off at their defaults, and show as empty.
        boolean anyWillDo =
                table.fields().stream().filter(RuleField::mustBeStated).count() > 1;
        for (RuleField<?> field : table.fields()) {
            Object value = field.get(bean);
            if (value != null && !(anyWillDo && field.mustBeStated() && value.equals(field.defaultValue()))) {
                flatten(prefix + field.name(), field.type(), value, values);
            }
        }
    }

    private static void flatten(String path, FieldType<?> type, Object value, Map<String, String> values) {
        int row = 0;
        if (type.kind() == Kind.OBJECT) {
            flatten(path + ".", type.table(), value, values);
        } else if (value instanceof Map<?, ?> entries) {
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                values.put(path + "[" + row + "]." + KEY, text(entry.getKey()));
                values.put(path + "[" + row++ + "]." + VALUE, text(entry.getValue()));
            }
        } else if (value instanceof Collection<?> items && type.item().kind() == Kind.OBJECT) {
            for (Object item : items) {
                flatten(path + "[" + row++ + "]", type.item(), item, values);
            }
        } else {
            values.put(path, text(value));
        }
    }

    /** A single value, or a list of them, as a control holds it. */
    static String text(@Nullable Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(Paths::text).collect(Collectors.joining("\n"));
        }
        return value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : value instanceof Map ? "" : Objects.toString(value, "");
    }

    /** What {@link RuleCodec#fromTree} reads. */
    static Map<String, @Nullable Object> toTree(String prefix, FieldTable<?> table, Map<String, String> values) {
        Map<String, @Nullable Object> tree = new LinkedHashMap<>();
        table.fields().forEach(field -> tree.put(field.name(), toTree(prefix + field.name(), field.type(), values)));
        return tree;
    }

    private static @Nullable Object toTree(String path, FieldType<?> type, Map<String, String> values) {
        String text = values.get(path);
        List<String> rows =
                rows(path, values).stream().map(row -> path + "[" + row + "].").toList();
        return switch (type.kind()) {
            case OBJECT ->
                values.keySet().stream().anyMatch(key -> key.startsWith(path + "."))
                        ? toTree(path + ".", type.table(), values)
                        : null;
            case MAP ->
                rows.stream()
                        .map(row -> Collections.singletonMap(
                                values.get(row + KEY), toTree(row + VALUE, type.item(), values)))
                        .toList();
            case LIST, SET ->
                text != null
                        ? text.lines().filter(line -> !line.isBlank()).toList()
                        : rows.isEmpty()
                                ? null
                                : rows.stream()
                                        .map(row -> toTree(row, type.item().table(), values))
                                        .toList();
            default -> text;
        };
    }

    /** The numbers of the rows that {@code values} hold of a list, in order. */
    static List<Integer> rows(String list, Map<String, String> values) {
        return values.keySet().stream()
                .filter(path -> path.startsWith(list + "[")
                        && path.substring(list.length()).matches("\\[\\d{1,6}]\\..*"))
                .map(path -> Integer.valueOf(path.substring(list.length() + 1, path.indexOf(']', list.length()))))
                .distinct()
                .sorted()
                .collect(Collectors.toList());
    }
}
