package io.sentinel.dashboard.web;

import io.sentinel.rule.Rule;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A rule in words.
 *
 * @param headline what it limits; empty if the details say it all
 * @param details the other fields that apply and are not at their defaults
 */
record RuleSummary(String subject, String headline, List<String> details, boolean shadow) {

    static List<RuleSummary> of(List<? extends Rule> rules, Words words) {
        return rules.stream().map(rule -> of(rule, words)).toList();
    }

    static RuleSummary of(Rule rule, Words words) {
        RuleForm form = RuleForm.of(rule);
        RuleForm blank = RuleForm.blank(rule.type(), "");
        List<String> paths = rule.type().table().headline();
        String headline = paths.isEmpty()
                ? ""
                : words.get(
                        "summary." + rule.type().key() + "." + form.value(paths.get(0)),
                        paths.stream().map(form::value).toArray());
        List<String> shownApart = List.of(RuleForm.subjectOf(rule.type()), "shadow");
        List<String> details = form.fields()
                .filter(field -> field.appliesTo(form.values()) && !paths.contains(field.path()))
                .filter(field -> !shownApart.contains(field.path()))
                .filter(field -> !field.path().equals(Field.CALLERS)
                        || !form.value(field.path()).equals(Field.ONE_CALLER))
                .filter(field -> field.control() == Field.Control.ROWS
                        || !form.value(field.path()).equals(blank.value(field.path())))
                .flatMap(field -> describe(field, form, words))
                .toList();
        return new RuleSummary(rule.subject(), headline, details, !rule.enforces());
    }

    private static Stream<String> describe(Field field, RuleForm form, Words words) {
        String value = form.value(field.path());
        return switch (field.control()) {
            case FLAG ->
                Stream.of(value.equals("true") ? words.label(field) : words.get("summary.off", words.label(field)));
            case ROWS ->
                Paths.rows(field.path(), form.values()).stream()
                        .map(row -> field.columns().stream()
                                .map(column -> shown(column, form.value(column.pathIn(field.path(), row)), words))
                                .filter(cell -> !cell.isEmpty())
                                .collect(Collectors.joining(" · ")));
            default -> Stream.of(words.get("summary.field", words.label(field), shown(field, value, words)));
        };
    }

    private static String shown(Field field, String value, Words words) {
        return field.control() == Field.Control.CHOICE ? words.option(field, value) : value.replace("\n", ", ");
    }
}
