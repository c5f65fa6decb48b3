package io.sentinel.dashboard.rules;

import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.WireRules;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** Rule documents as people send and read them. */
public final class Documents {

    private static final ObjectWriter PRETTY = JsonMapper.shared()
            .writer()
            .with(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                            .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                            .withArrayEmptySeparator(""))
                    .withArrayIndenter(new DefaultIndenter("  ", "\n"))
                    .withObjectIndenter(new DefaultIndenter("  ", "\n")));

    /** An empty list, or an XML element with a name such as {@code rules} or {@code list}, in a document without rules. */
    private static final Pattern NO_RULES_ON_PURPOSE =
            Pattern.compile("\\[\\s*+]|(?i)\\A(?:[^<]*+<[?!])*+[^<]*+<[\\w-]{0,40}(?:rules|list)[\\s/>]");

    private Documents() {}

    /**
     * Reads an uploaded document.
     *
     * @param name what the faults call it
     * @throws InvalidRulesException with every fault. An empty upload is one, so that a slip cannot delete the rules.
     */
    public static <R extends Rule> List<R> parse(RuleType<R> type, String name, byte[] content, RuleFormat format) {
        String text;
        try {
            text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(content))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new InvalidRulesException(List.of(name + ": the document is not UTF-8; save it in that encoding"));
        }
        List<R> rules = RuleCodec.read(type, name, text, format).orThrow();
        if (rules.isEmpty() && !NO_RULES_ON_PURPOSE.matcher(text).find()) {
            throw new InvalidRulesException(
                    List.of(name + ": the document is empty, or holds no rules; use [] to delete all rules"));
        }
        return rules;
    }

    static <R extends Rule> List<R> stored(RuleType<R> type, String document) {
        return RuleCodec.read(type, "the stored rules", document, RuleFormat.JSON)
                .orThrow();
    }

    /** As a file for people to read and edit. */
    public static String export(List<? extends Rule> rules) {
        return pretty(WireRules.write(rules));
    }

    static String pretty(String document) {
        return PRETTY.writeValueAsString(JsonMapper.shared().readTree(document)) + "\n";
    }
}
