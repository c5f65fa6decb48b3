package io.sentinel.dashboard.web;

import io.sentinel.rule.FieldType;
import io.sentinel.rule.FieldType.Kind;
import io.sentinel.rule.RuleField;
import io.sentinel.rule.RuleField.Condition;
import io.sentinel.rule.RuleType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One control of a rule form, made from the rule's table of fields. Two may share a path if their conditions exclude
 * each other.
 *
 * @param section names the message {@code section.<section>}
 * @param path where the value goes in a rule document, such as {@code paramItem.pattern}
 * @param words names the messages {@code field.<words>}, {@code hint.<words>} and {@code option.<words>.<value>}
 * @param initial what a new form holds
 * @param conditions the values that other fields must have for this one to mean anything
 * @param columns the fields of each row, for {@link Control#ROWS}
 */
record Field(
        String section,
        String path,
        String words,
        Control control,
        List<String> options,
        String initial,
        List<Condition> conditions,
        List<Field> columns) {

    /** Not in documents: stands for the codes {@code default} and {@code other} of {@code limitApp}. */
    static final String CALLERS = "callers";

    static final String ONE_CALLER = "one";

    private static final Map<RuleType<?>, List<Field>> FORMS = new ConcurrentHashMap<>();

    enum Control {
        TEXT,
        /** Text, with the application's resources as suggestions. */
        RESOURCE,
        /** A list, with one value on each line. */
        LINES,
        NUMBER,
        FLAG,
        CHOICE,
        ROWS
    }

    static List<Field> of(RuleType<?> type) {
        return FORMS.computeIfAbsent(
                type,
                absent -> type.table().fields().stream()
                        .flatMap(row -> of(row, Objects.toString(row.section(), ""), "", List.of()))
                        .toList());
    }

    private static Stream<Field> of(RuleField<?> row, String section, String prefix, List<Condition> outer) {
        String path = prefix + row.name();
        return row.meanings().stream().filter(meaning -> row.section() != null).flatMap(meaning -> {
            Stream<Condition> own =
                    meaning.conditions().stream().map(each -> new Condition(prefix + each.path(), each.values()));
            String initial = Paths.text(row.suggestion());
            List<Condition> all = Stream.concat(outer.stream(), own).toList();
            Field field =
                    of(section, path, Objects.requireNonNullElse(meaning.label(), path), row.type(), initial, all);
            return switch (row.type().kind()) {
                case OBJECT -> field.parts(row.type().table().fields());
                case ORIGIN -> field.callers();
                default -> Stream.of(field);
            };
        });
    }

    private static Field of(
            String section, String path, String words, FieldType<?> type, String initial, List<Condition> conditions) {
        Control control = switch (type.kind()) {
            case RESOURCE -> Control.RESOURCE;
            case FLAG -> initial.isEmpty() ? Control.CHOICE : Control.FLAG;
            case NUMBER, CALLS, INT, LONG -> Control.NUMBER;
            case LIST, SET -> type.item().kind() == Kind.OBJECT ? Control.ROWS : Control.LINES;
            case MAP -> Control.ROWS;
            default -> type.options().isEmpty() ? Control.TEXT : Control.CHOICE;
        };
        Stream<Field> columns = Stream.of();
        if (type.kind() == Kind.MAP) {
            columns = Stream.of(
                    new Field(section, Paths.KEY, words + ".key", Control.TEXT, List.of(), "", List.of(), List.of()),
                    of(section, Paths.VALUE, words + ".value", type.item(), "", List.of()));
        } else if (control == Control.ROWS) {
            columns = type.item().table().fields().stream().flatMap(row -> of(row, section, "", List.of()));
        }
        List<String> choices =
                type.kind() == Kind.FLAG && initial.isEmpty() ? List.of("true", "false") : type.options();
        // A word or a flag that has no default may stay unset.
        boolean optional = (type.kind() == Kind.WORD || type.kind() == Kind.FLAG) && initial.isEmpty();
        List<String> options = optional ? orNone(choices) : choices;
        return new Field(section, path, words, control, options, initial, conditions, columns.toList());
    }

    /** The fields of an object. If no other field switches it on, its first choice gets an option for leaving it out. */
    private Stream<Field> parts(List<? extends RuleField<?>> rows) {
        if (!conditions.isEmpty()) {
            return rows.stream().flatMap(row -> of(row, section, path + ".", conditions));
        }
        String first = path + "." + rows.get(0).name();
        List<String> choices = rows.get(0).type().options();
        return Stream.concat(
                Stream.of(new Field(section, first, words, Control.CHOICE, orNone(choices), "", conditions, columns)),
                rows.stream()
                        .skip(1)
                        .flatMap(row -> of(row, section, path + ".", List.of(new Condition(first, choices)))));
    }

    private Stream<Field> callers() {
        List<String> choices = List.of("default", ONE_CALLER, "other");
        List<Condition> named = List.of(new Condition(CALLERS, List.of(ONE_CALLER)));
        return Stream.of(
                new Field(section, CALLERS, CALLERS, Control.CHOICE, choices, initial, conditions, columns),
                new Field(section, path, words, control, options, "", named, columns));
    }

    private static List<String> orNone(List<String> options) {
        return Stream.concat(Stream.of(""), options.stream()).toList();
    }

    boolean appliesTo(Map<String, String> values) {
        return conditions.stream().allMatch(each -> each.values().contains(values.getOrDefault(each.path(), "")));
    }

    /** The conditions as the page's script reads them: {@code grade=1 controlBehavior=2|3}. */
    String condition() {
        return conditions.stream()
                .map(each -> each.path() + "=" + String.join("|", each.values()))
                .collect(Collectors.joining(" "));
    }

    String pathIn(String list, int row) {
        return list + "[" + row + "]." + path;
    }
}
