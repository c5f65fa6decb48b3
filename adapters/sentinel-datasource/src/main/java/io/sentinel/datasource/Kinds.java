package io.sentinel.datasource;

import io.sentinel.rule.FieldType;
import io.sentinel.rule.RuleConstant;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of value in rule documents. Ranges are left to the rules' own checks. */
final class Kinds {

    static final Kind<String> NAME = new Single<>("text", Texts::name, true);
    static final Kind<Integer> INT = new Single<>("a whole number up to " + Integer.MAX_VALUE, Kinds::wholeInt, false);

    private static final List<String> PRIMITIVES =
            List.of("int", "long", "double", "float", "short", "byte", "boolean", "char");
    private static final List<String> WRAPPERS =
            List.of("Integer", "Long", "Double", "Float", "Short", "Byte", "Boolean", "Character");

    private Kinds() {}

    @SuppressWarnings("unchecked") // A field is only given what was read for its type.
    static Kind<Object> of(FieldType<?> type) {
        Kind<?> kind = switch (type.kind()) {
            case TEXT -> new Single<>("text", text -> text, true);
            case NAME, RESOURCE -> NAME;
            case ORIGIN -> new Single<>("one origin, default or other", Kinds::origin, false);
            case ORIGINS -> (Kind<String>) Kinds::origins;
            case CLASS_NAME -> new Single<>("the name of a type", Kinds::className, true);
            case WORD -> new Single<>(type.accepted(), text -> word(text, type.options()), false);
            case FLAG -> new Single<>("true or false", Kinds::flag, false);
            case NUMBER -> new Single<>("a number such as 1000 or 0.5", Kinds::decimal, false);
            case CALLS -> new Single<>("a whole number of calls, over a longer time if need be", Kinds::calls, false);
            case INT -> INT;
            case LONG -> new Single<>("a whole number", Kinds::wholeLong, false);
            case CODE -> code(type.accepted(), type.codesByName());
            case OBJECT -> new Shape(type.table());
            case LIST -> new Items(of(type.item()), ArrayList::new);
            case SET -> new Items(of(type.item()), LinkedHashSet::new);
            case MAP -> new Entries(of(type.item()));
        };
        return (Kind<Object>) kind;
    }

    /** An integer code that may be given by name. */
    static Kind<Integer> code(String accepted, Map<String, Integer> codesByName) {
        Map<String, Integer> codes = new HashMap<>();
        codesByName.forEach((name, code) -> codes.put(Texts.key(name), code));
        return new Single<>(
                accepted,
                text -> {
                    Integer number = wholeInt(text);
                    return number != null ? number : codes.get(Texts.key(text));
                },
                false);
    }

    private static @Nullable String word(String text, List<String> words) {
        return words.stream()
                .filter(word -> Texts.key(word).equals(Texts.key(text)))
                .findFirst()
                .orElse(null);
    }

    private static String origin(String text) {
        String name = Texts.name(text);
        return Stream.of(RuleConstant.LIMIT_APP_DEFAULT, RuleConstant.LIMIT_APP_OTHER)
                .filter(Normalizer.normalize(name, Normalizer.Form.NFKC)::equalsIgnoreCase)
                .findFirst()
                .orElse(name);
    }

    /** A rule takes a type that it does not know for a string, so {@code Integer} would match no number. */
    private static String className(String text) {
        String name = Texts.trimmed(text);
        if (PRIMITIVES.contains(name)) {
            return name;
        }
        for (int i = 0; i < WRAPPERS.size(); i++) {
            String wrapper = "java.lang." + WRAPPERS.get(i);
            if (Stream.of(PRIMITIVES.get(i), WRAPPERS.get(i), wrapper).anyMatch(name::equalsIgnoreCase)) {
                return wrapper;
            }
        }
        return name;
    }

    private static @Nullable Boolean flag(String text) {
        return switch (Texts.trimmed(text).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> null;
        };
    }

    private static @Nullable Double decimal(String text) {
        BigDecimal number = Texts.number(text);
        return number == null ? null : number.doubleValue();
    }

    private static @Nullable Double calls(String text) {
        Double calls = decimal(text);
        return calls != null && calls > 0 && calls < 1 ? null : calls;
    }

    private static @Nullable Integer wholeInt(String text) {
        Long whole = wholeLong(text);
        return whole != null && whole.longValue() == whole.intValue() ? whole.intValue() : null;
    }

    private static @Nullable Long wholeLong(String text) {
        BigDecimal number = Texts.number(text);
        boolean exact = number != null && BigDecimal.valueOf(number.longValue()).compareTo(number) == 0;
        return number != null && exact ? number.longValue() : null;
    }

    @FunctionalInterface
    private interface Parser<V> {
        @Nullable
        V parse(String text);
    }

    private record Single<V>(String accepted, Parser<V> parser, boolean mayBeBlank) implements Kind<V> {

        @Override
        public @Nullable V read(Node node, String path, Findings findings) {
            if (mayBeBlank ? node.isNull() : node.isBlank()) {
                return null;
            }
            String text = node instanceof Node.Scalar scalar ? scalar.text() : null;
            V value = text == null ? null : parser.parse(text);
            if (value == null) {
                findings.wrongValue(path, node, accepted);
            }
            return value;
        }
    }

    /** A comma-separated text, or a list. The comma may be the one that a Chinese keyboard types. */
    private static String origins(Node node, String path, Findings findings) {
        return node.items().stream()
                .map(item -> NAME.read(item, path, findings))
                .filter(Objects::nonNull)
                .collect(Collectors.joining(","))
                .replace('\uff0c', ',');
    }
}
