package io.sentinel.datasource;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.sentinel.datasource.internal.DocumentSize;
import io.sentinel.rule.FieldTable;
import io.sentinel.rule.FieldType;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleField;
import io.sentinel.rule.RuleType;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns documents into rules and back. Reading forgives whatever has only one meaning, and reports as a fault whatever
 * would otherwise give a rule that its author did not mean. It never throws for what a document holds. Thread-safe.
 *
 * <pre>{@code
 * List<FlowRule> rules = RuleCodec.read(RuleType.FLOW, "flow.yml", text, RuleFormat.YAML).orThrow();
 * }</pre>
 */
public final class RuleCodec {

    /** The size of the largest document, 16 MB. */
    public static final int MAX_DOCUMENT_BYTES = DocumentSize.MAX_BYTES;

    private RuleCodec() {}

    /**
     * Reads a list of rules, or one rule. Text with nothing in it holds no rules.
     *
     * @param sourceName what the faults call the document; never a secret
     */
    public static <R extends Rule> RuleDocument<R> read(
            RuleType<R> type, String sourceName, String text, RuleFormat format) {
        return DocumentReader.read(type, sourceName, rules -> parse(text, format, rules));
    }

    /** For a text that was read with no rule and no fault: whether it holds an empty list, rather than nothing. */
    static boolean holdsAList(RuleType<?> type, String text, RuleFormat format) {
        DocumentReader<?> rules = new DocumentReader<>(type, "");
        parse(text, format, rules);
        return rules.hasList();
    }

    private static void parse(String text, RuleFormat format, DocumentReader<?> rules) {
        if (DocumentSize.exceededBy(text)) {
            throw new Unreadable(Node.NO_LINE, DocumentSize.TOO_LARGE);
        }
        String clean = Texts.withPlainLayout(text);
        if (!clean.isBlank()) {
            switch (format) {
                case JSON -> JsonSyntax.parse(clean, rules);
                case YAML -> YamlSyntax.parse(clean, rules);
                case XML -> XmlSyntax.parse(clean, rules);
            }
        }
    }

    /**
     * Reads what something else has parsed into maps, collections and single values. A list may come as a map with the
     * keys {@code "0"}, {@code "1"} and so on. The faults have no line.
     */
    public static <R extends Rule> RuleDocument<R> fromTree(
            RuleType<R> type, String sourceName, @Nullable Object tree) {
        return DocumentReader.read(type, sourceName, rules -> rules.root(TreeSyntax.parse(tree)));
    }

    /** A JSON array on one line: fields in alphabetical order, constants as their codes, and no nulls. */
    public static String write(Collection<? extends Rule> rules) {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        rules.forEach(rule -> list.addPOJO(fieldsOf(rule, rule.type().table())));
        return list.toString();
    }

    private static Map<String, Object> fieldsOf(Object bean, FieldTable<?> table) {
        Map<String, Object> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (RuleField<?> field : table.fields()) {
            Object value = field.get(bean);
            if (value != null && !(field.isOmittedAtDefault() && value.equals(field.defaultValue()))) {
                fields.put(field.name(), plain(value, field.type()));
            }
        }
        return fields;
    }

    private static Object plain(Object value, FieldType<?> type) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(item -> plain(item, type.item())).toList();
        }
        return type.kind() == FieldType.Kind.OBJECT ? fieldsOf(value, type.table()) : value;
    }
}
