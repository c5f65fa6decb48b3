package io.sentinel.dashboard.alibaba;

import io.sentinel.rule.RuleType;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The commands that read and replace the client's rules of one type.
 *
 * @param parameters what the form holds before {@code data}
 */
record RuleCommands(String get, String set, String parameters) {

    private static final Pattern STRING = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");
    private static final Pattern FRAGILE = Pattern.compile("[+%\\x80-\\x{10ffff}]");

    static RuleCommands of(RuleType<?> type) {
        return switch (type.key()) {
            case "param-flow" -> new RuleCommands("getParamFlowRules", "setParamFlowRules", "");
            case "gw-flow" -> new RuleCommands("gateway/getRules", "gateway/updateRules", "");
            case "gw-api-group" -> new RuleCommands("gateway/getApiDefinitions", "gateway/updateApiDefinitions", "");
            default -> new RuleCommands("getRules?type=" + type.key(), "setRules", "type=" + type.key() + "&");
        };
    }

    /** The client decodes {@code data} twice, in its platform's charset, so what that would spoil goes as JSON escapes. */
    String form(String document) {
        String safe = STRING.matcher(document).replaceAll(string -> Matcher.quoteReplacement(escaped(string.group())));
        return parameters + "data=" + URLEncoder.encode(safe, StandardCharsets.UTF_8);
    }

    private static String escaped(String text) {
        return FRAGILE.matcher(text)
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(c -> String.format("\\\\u%04x", c))
                        .collect(Collectors.joining()));
    }
}
