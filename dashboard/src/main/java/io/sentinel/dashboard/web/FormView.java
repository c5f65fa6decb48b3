package io.sentinel.dashboard.web;

import io.sentinel.dashboard.web.Field.Control;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays a form out for its template, with each fault and warning beside the field that it is about. */
final class FormView {

    record Section(String title, List<Input> inputs) {}

    /** @param rows for a list: its rows, and then an empty one */
    record Input(
            String id,
            String name,
            String control,
            String label,
            String hint,
            String value,
            List<Option> options,
            String condition,
            boolean applies,
            String fault,
            String warning,
            List<List<Input>> rows) {}

    record Option(String value, String label) {}

    private final RuleForm form;
    private final Words words;
    private final List<Fault> unplaced;
    private final List<RuleWarnings.Shown> unplacedWarnings;
    private final List<Section> sections;

    FormView(RuleForm form, List<Fault> faults, List<RuleWarnings.Shown> warnings, Words words) {
        this.unplacedWarnings = new ArrayList<>(warnings);
        this.form = form;
        this.words = words;
        this.unplaced = new ArrayList<>(faults);
        Map<String, List<Input>> bySection = new LinkedHashMap<>();
        form.fields()
                .forEach(field -> bySection
                        .computeIfAbsent(field.section(), section -> new ArrayList<>())
                        .add(input(field, field.path())));
        this.sections = bySection.entrySet().stream()
                .map(each -> new Section(words.get("section." + each.getKey()), each.getValue()))
                .toList();
    }

    List<Section> sections() {
        return sections;
    }

    /** The faults that are about no field in sight. */
    List<String> otherFaults() {
        return unplaced.stream()
                .map(fault -> (fault.path().isEmpty() ? "" : fault.path() + ": ") + text(fault))
                .toList();
    }

    /** The warnings that are about no field in sight. */
    List<String> otherWarnings() {
        return unplacedWarnings.stream().map(RuleWarnings.Shown::text).toList();
    }

    private String takeWarnings(String path) {
        List<RuleWarnings.Shown> own = unplacedWarnings.stream()
                .filter(warning -> warning.path().equals(path))
                .toList();
        unplacedWarnings.removeAll(own);
        return own.stream().map(RuleWarnings.Shown::text).collect(Collectors.joining(" "));
    }

    private Input input(Field field, String path) {
        boolean applies = field.appliesTo(form.values());
        String value = form.value(path);
        return new Input(
                (path + "-" + field.words()).replaceAll("\\W+", "-"),
                path,
                field.control().name(),
                words.label(field),
                words.hint(field),
                value,
                field.control() == Control.CHOICE ? options(field, value) : List.of(),
                field.condition(),
                applies,
                applies ? takeFaults(field, path) : "",
                applies ? takeWarnings(path) : "",
                field.control() == Control.ROWS ? rows(field) : List.of());
    }

    /** A document may hold a value that the form would not offer, and editing another field must not change it. */
    private List<Option> options(Field field, String value) {
        return Stream.concat(field.options().stream(), Stream.of(value).filter(held -> !held.isEmpty()))
                .distinct()
                .map(option -> new Option(option, words.option(field, option)))
                .toList();
    }

    private List<List<Input>> rows(Field list) {
        return IntStream.rangeClosed(0, Paths.rows(list.path(), form.values()).size())
                .mapToObj(row -> list.columns().stream()
                        .map(column -> input(column, column.pathIn(list.path(), row)))
                        .toList())
                .toList();
    }

    private String takeFaults(Field field, String path) {
        // The choice of callers stands in for limitApp, unless that field is in sight.
        boolean standsIn = path.equals(Field.CALLERS) && !form.value(path).equals(Field.ONE_CALLER);
        // A line of a list, or an entry of a map, has no control of its own.
        String items = path + (field.control() == Control.LINES ? "[" : ".");
        List<Fault> own = unplaced.stream()
                .filter(fault -> fault.path().equals(standsIn ? "limitApp" : path)
                        || fault.path().startsWith(items))
                .toList();
        unplaced.removeAll(own);
        return own.stream().map(this::text).collect(Collectors.joining(" "));
    }

    private String text(Fault fault) {
        return words.get(fault.message(), fault.arguments().toArray());
    }
}
