package io.sentinel.dashboard.web;

import static io.sentinel.dashboard.web.Field.CALLERS;
import static io.sentinel.dashboard.web.Field.ONE_CALLER;

import io.sentinel.dashboard.web.Field.Control;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleDocument;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.WireRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a rule's form holds, as it was typed. The rule codec alone decides what it means and what is wrong with it, so a
 * form accepts just what a rule file does.
 */
record RuleForm(RuleType<?> type, Map<String, String> values) {

    private static final String LIMIT_APP = "limitApp";
    private static final Set<String> CALLER_CODES =
            Set.of(RuleConstant.LIMIT_APP_DEFAULT, RuleConstant.LIMIT_APP_OTHER);

    static RuleForm blank(RuleType<?> type, String resource) {
        Map<String, String> values = new HashMap<>();
        Field.of(type).forEach(field -> values.put(field.path(), field.initial()));
        // A resource is no name for a rule that has a name of its own.
        values.replace("resource", resource);
        return new RuleForm(type, values);
    }

    static RuleForm of(Rule rule) {
        RuleForm form = blank(rule.type(), "");
        // The form has no choice for a threshold type that was left out, so it shows the one that applies.
        form.values.putAll(Paths.of(WireRules.stated(rule)));
        if (form.has(CALLERS)) {
            boolean code = CALLER_CODES.contains(form.value(LIMIT_APP));
            form.values.put(CALLERS, code ? form.values.put(LIMIT_APP, "") : ONE_CALLER);
        }
        return form;
    }

    /** The path of the form's first text, which names what the rule is about; empty if there is none. */
    static String subjectOf(RuleType<?> type) {
        return Field.of(type).stream()
                .filter(field -> field.control() == Control.RESOURCE || field.control() == Control.TEXT)
                .map(Field::path)
                .findFirst()
                .orElse("");
    }

    Stream<Field> fields() {
        return Field.of(type).stream();
    }

    private boolean has(String path) {
        return fields().anyMatch(field -> field.path().equals(path));
    }

    /** A browser leaves out unticked boxes, and the fields that do not apply; those go back to their defaults. */
    static RuleForm submitted(RuleType<?> type, Map<String, String> parameters) {
        RuleForm form = blank(type, "");
        form.fields().forEach(field -> {
            String typed = parameters.get(field.path());
            if (field.control() == Control.ROWS) {
                form.takeRows(field, parameters);
            } else if (typed != null) {
                form.values.put(field.path(), typed);
            } else if (field.control() == Control.FLAG && field.appliesTo(form.values)) {
                form.values.put(field.path(), "false");
            }
        });
        return form;
    }

    /** Leaves out empty rows and numbers the rest from 0, as the codec's faults do. */
    private void takeRows(Field list, Map<String, String> parameters) {
        int kept = 0;
        for (int row : Paths.rows(list.path(), parameters)) {
            Map<String, String> cells = new HashMap<>();
            boolean empty = true;
            for (Field column : list.columns()) {
                String typed = parameters.getOrDefault(column.pathIn(list.path(), row), "");
                cells.put(column.pathIn(list.path(), kept), typed);
                empty &= typed.isEmpty() || column.control() == Control.CHOICE;
            }
            if (!empty) {
                values.putAll(cells);
                kept++;
            }
        }
    }

    String value(String path) {
        return values.getOrDefault(path, "");
    }

    /** @param original the rule that is being edited; it keeps the fields that the form does not show */
    Reading read(@Nullable Rule original) {
        Map<String, String> document = original == null ? new LinkedHashMap<>() : Paths.of(original);
        document.keySet().removeIf(path -> has(path.split("\\[", 2)[0]));
        List<Fault> faults = new ArrayList<>();
        fields().filter(field -> field.appliesTo(values)).forEach(field -> {
            if (field.control() == Control.ROWS) {
                values.keySet().stream()
                        .filter(path -> path.startsWith(field.path() + "["))
                        .forEach(path -> document.put(path, value(path)));
            } else if (!value(field.path()).isEmpty()) {
                document.put(field.path(), value(field.path()));
            }
        });
        String callers = document.remove(CALLERS);
        if (callers != null && !callers.equals(ONE_CALLER)) {
            document.put(LIMIT_APP, callers);
        } else if (callers != null && value(LIMIT_APP).isBlank()) {
            faults.add(Fault.missing(LIMIT_APP));
        }
        RuleDocument<? extends Rule> read =
                RuleCodec.fromTree(type, Fault.SOURCE, List.of(Paths.toTree("", type.table(), document)));
        read.faults().stream().map(Fault::parse).forEach(faults::add);
        return new Reading(faults.isEmpty() ? read.validRules().get(0) : null, faults);
    }

    /** @param rule null if there are faults */
    record Reading(@Nullable Rule rule, List<Fault> faults) {}
}
