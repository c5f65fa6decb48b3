package io.sentinel.dashboard.web;

import static io.sentinel.dashboard.web.FormLayout.CALLERS;
import static io.sentinel.dashboard.web.FormLayout.ONE_CALLER;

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
import org.jspecify.annotations.Nullable;

/**
 * What a rule's form holds, as it was typed. The rule codec alone decides what it means and what is wrong with it, so a
 * form accepts just what a rule file does.
 */
record RuleForm(FormLayout layout, Map<String, String> values) {

    private static final String LIMIT_APP = "limitApp";
    private static final Set<String> CALLER_CODES =
            Set.of(RuleConstant.LIMIT_APP_DEFAULT, RuleConstant.LIMIT_APP_OTHER);

    static RuleForm blank(RuleType<?> type, String resource) {
        FormLayout layout = FormLayout.of(type);
        Map<String, String> values = valuesOf(layout, layout.blank());
        values.remove("count");
        values.remove(LIMIT_APP);
        values.put("resource", resource);
        // Defaults that the blank rule's document leaves out.
        values.putIfAbsent("intervalSec", "1");
        values.putIfAbsent("probes", "1");
        values.putIfAbsent("paramItem.matchStrategy", "0");
        return new RuleForm(layout, values);
    }

    static RuleForm of(Rule rule) {
        RuleForm form = blank(rule.type(), "");
        form.values.putAll(valuesOf(form.layout, rule));
        return form;
    }

    /** A browser leaves out unticked boxes, and the fields that do not apply; those go back to their defaults. */
    static RuleForm submitted(RuleType<?> type, Map<String, String> parameters) {
        RuleForm form = blank(type, "");
        form.layout.fields().forEach(field -> {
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

    private static Map<String, String> valuesOf(FormLayout layout, Rule rule) {
        // The form has no choice for a threshold type that was left out, so it shows the one that applies.
        Map<String, String> values = Paths.of(WireRules.stated(rule));
        if (layout.has(CALLERS)) {
            boolean code = CALLER_CODES.contains(values.getOrDefault(LIMIT_APP, ""));
            values.put(CALLERS, code ? values.remove(LIMIT_APP) : ONE_CALLER);
        }
        if (rule.type().equals(RuleType.SYSTEM)) {
            // A threshold that is off shows as an empty field.
            values.entrySet()
                    .removeIf(value ->
                            layout.has(value.getKey()) && value.getValue().equals("-1"));
        }
        return values;
    }

    String value(String path) {
        return values.getOrDefault(path, "");
    }

    /** @param original the rule that is being edited; it keeps the fields that the form does not show */
    Reading read(@Nullable Rule original) {
        Map<String, String> document = original == null ? new LinkedHashMap<>() : Paths.of(original);
        document.keySet().removeIf(path -> layout.has(path.split("\\[", 2)[0]));
        List<Fault> faults = new ArrayList<>();
        layout.fields().filter(field -> field.appliesTo(values)).forEach(field -> {
            if (field.control() == Control.ROWS) {
                values.keySet().stream()
                        .filter(path -> path.startsWith(field.path() + "["))
                        .sorted()
                        .forEach(path -> document.put(path, value(path)));
            } else if (!value(field.path()).isEmpty() || field.path().equals("apiName")) {
                // An empty field is left out, except one that may be the last: the codec reads {} as a list.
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
                RuleCodec.fromTree(layout.blank().type(), Fault.SOURCE, List.of(Paths.toTree(document)));
        read.faults().stream().map(Fault::parse).forEach(faults::add);
        return new Reading(faults.isEmpty() ? read.validRules().get(0) : null, faults);
    }

    /** @param rule null if there are faults */
    record Reading(@Nullable Rule rule, List<Fault> faults) {}
}
