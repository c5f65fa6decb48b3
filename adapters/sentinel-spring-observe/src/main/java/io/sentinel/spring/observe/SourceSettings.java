package io.sentinel.spring.observe;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * The settings of the data sources, without their secrets. A value is shown only if its key is known to be harmless,
 * so a new kind of store is safe before anybody has thought about it.
 */
public final class SourceSettings {

    static final String MASK = "******";

    private static final Set<String> HARMLESS = Set.of("""
            ruletype datatype converterclass file charset recommendrefreshms bufsize serveraddr endpoint endpoints \
            host port nodes masterid database timeout waittimeoutinsecond contextpath namespace namespacename \
            groupid dataid path rulekey flowruleskey channel ssl refreshinterval""".split(" ", -1));

    /** Shorter values would be found in any message. */
    private static final int SHORTEST_SECRET = 4;

    private static final Pattern URL = Pattern.compile("(?<![\\w+.-])[\\w+.-]++://\\S+");
    private static final Pattern SCHEME = Pattern.compile("^[\\w+.-]+://");
    private static final Pattern PARAMETERS = Pattern.compile("[?;#=]");

    private final Map<String, Object> shown = new TreeMap<>();
    private final Set<String> secrets =
            new TreeSet<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    /** {@code tree} holds maps by the source's name, then by its kind, then by key. */
    public SourceSettings(Map<String, ?> tree) {
        tree.forEach((name, kinds) -> {
            Map<String, Object> byKind = new TreeMap<>();
            entriesOf(kinds).forEach((kind, keys) -> {
                Map<String, Object> values = new TreeMap<>();
                entriesOf(keys).forEach((key, value) -> add(key.toString(), value, values));
                byKind.put(kind.toString(), values);
            });
            shown.put(name, byKind);
        });
    }

    private static Map<?, ?> entriesOf(Object node) {
        return node instanceof Map<?, ?> map ? map : Map.of();
    }

    /** A list arrives as a map by index, and an environment variable's {@code RULE_TYPE} as two levels. */
    private void add(String key, Object value, Map<String, Object> values) {
        if (value instanceof Map<?, ?> levels) {
            levels.forEach(
                    (level, inner) -> add(level.toString().matches("\\d+") ? key : key + "-" + level, inner, values));
            return;
        }
        String name = StringUtils.uncapitalize(
                Stream.of(key.split("[-_]")).map(StringUtils::capitalize).collect(Collectors.joining()));
        String text = value.toString();
        String safe = HARMLESS.contains(name.toLowerCase(Locale.ROOT)) ? withoutCredentials(text) : MASK;
        if (!safe.equals(text) && text.length() >= SHORTEST_SECRET) {
            secrets.add(text);
        }
        values.merge(name, safe.equals(text) ? value : safe, (first, next) -> first + "," + next);
    }

    /** An address without its user and its query. Where those cannot be told from the rest, nothing of it. */
    public static String withoutCredentials(String address) {
        Matcher parameters = PARAMETERS.matcher(address);
        int end = parameters.find() ? parameters.start() : address.length();
        int at = address.lastIndexOf('@');
        if (at > end || address.startsWith("=", end)) {
            return MASK;
        }
        Matcher scheme = SCHEME.matcher(address);
        String user = at < 0 ? "" : (scheme.find() ? scheme.group() : "") + MASK + "@";
        return user + address.substring(at + 1, end) + (end < address.length() ? address.charAt(end) + MASK : "");
    }

    public Map<String, Object> shown() {
        return Collections.unmodifiableMap(shown);
    }

    /** A message from a store's client, which may quote what it was configured with. */
    String scrub(String message) {
        String clean = message;
        for (String secret : secrets) {
            clean = clean.replace(secret, MASK);
        }
        return URL.matcher(clean).replaceAll(url -> Matcher.quoteReplacement(withoutCredentials(url.group())));
    }
}
