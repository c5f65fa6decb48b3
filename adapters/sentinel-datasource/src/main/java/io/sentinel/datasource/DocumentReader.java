package io.sentinel.datasource;

import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a document's rules from a parser one at a time, and sorts them into valid rules and faults. */
final class DocumentReader<R extends Rule> {

    /** Faults past this number are counted, not listed. */
    static final int MAX_FAULTS = 1000;

    private final RuleType<R> type;
    private final String source;
    private final List<R> valid = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private int number;
    private int unlisted;
    private boolean hasList;

    DocumentReader(RuleType<R> type, String source) {
        this.type = type;
        this.source = source;
    }

    static <R extends Rule> RuleDocument<R> read(RuleType<R> type, String source, Consumer<DocumentReader<R>> parser) {
        DocumentReader<R> reader = new DocumentReader<>(type, source);
        try {
            parser.accept(reader);
            return reader.document();
        } catch (Unreadable e) {
            List<String> faults = new ArrayList<>(reader.document().faults());
            faults.add(reader.at(e.line()) + ": " + Texts.oneLine(String.valueOf(e.getMessage())));
            return new RuleDocument<>(List.of(), faults);
        }
    }

    /** A whole document: a list, one rule, a list under one name such as {@code rules}, or a dashboard's reply. */
    void root(Node root) {
        if (root instanceof Node.Mapping object
                && object.members().size() == 1
                && namesTheList(Texts.key(object.members().get(0).name()))) {
            root(object.members().get(0).value());
        } else if (DashboardExport.listInReply(root) instanceof Node.Sequence list) {
            root(list);
        } else {
            hasList |= root instanceof Node.Sequence list && list.items().isEmpty();
            root.items().forEach(this::rule);
        }
    }

    /** The parser has met a list that the document itself closes. */
    void closedList() {
        hasList = true;
    }

    /** For a document without rules, whether it says so. Comments alone, or the start of a list, say nothing. */
    boolean hasList() {
        return hasList;
    }

    private boolean namesTheList(String key) {
        String typeKey = Texts.key(type.key());
        return key.equals("rules") || key.equals(typeKey) || key.equals(typeKey + "rules");
    }

    void rule(Node node) {
        number++;
        if (node.isNull()) {
            return;
        }
        Findings findings = new Findings(node.line());
        R rule = null;
        if (node instanceof Node.Mapping object) {
            rule = type.ruleClass()
                    .cast(Shape.of(type).read(DashboardExport.plain(type, object, findings), "", findings));
        } else {
            findings.add(node.line(), "", "the rule is " + node.shown() + "; use an object with the rule's fields");
        }
        accept(rule, findings);
    }

    /** A rule that a user's converter has made. */
    void converted(@Nullable Object made) {
        number++;
        Findings findings = new Findings(Node.NO_LINE);
        if (type.ruleClass().isInstance(made)) {
            accept(type.ruleClass().cast(made), findings);
        } else if (made != null) {
            findings.add(
                    Node.NO_LINE,
                    "",
                    "the converter made a " + made.getClass().getName() + "; make a "
                            + type.ruleClass().getName());
            accept(null, findings);
        }
    }

    private void accept(@Nullable R rule, Findings findings) {
        if (rule != null) {
            rule.faults().forEach(findings::addUnlessKnown);
            if (findings.isEmpty()) {
                valid.add(rule);
                return;
            }
        }
        String subject = rule == null || rule.subject().isEmpty() ? "" : " (" + Texts.printable(rule.subject()) + ")";
        unlisted += findings.unlisted();
        for (Findings.Finding finding : findings.byLine()) {
            if (faults.size() < MAX_FAULTS) {
                faults.add(at(finding.line()) + ", rule " + number + subject + ": " + finding.problem());
            } else {
                unlisted++;
            }
        }
    }

    private RuleDocument<R> document() {
        List<String> listed = new ArrayList<>(faults);
        if (unlisted > 0) {
            listed.add(source + ": and " + unlisted + " more faults");
        }
        return new RuleDocument<>(valid, listed);
    }

    private String at(int line) {
        return line > Node.NO_LINE ? source + ", line " + line : source;
    }
}
