package io.sentinel.spring.observe;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The log, and the form in which users' text goes into it. */
final class Logs {

    static final System.Logger LOG = System.getLogger("io.sentinel");

    private static final int LONGEST_TEXT = 256;
    private static final int MOST_ITEMS = 10;
    private static final Pattern UNSAFE = Pattern.compile("[\"\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private Logs() {}

    /** Text that can end neither its quotes nor the line, and in which invisible characters show. */
    static String quoted(String text) {
        return '"'
                + UNSAFE.matcher(shortened(text))
                        .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)))
                + '"';
    }

    static String shortened(String text) {
        return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
    }

    /** The first few items, and the number of the rest. */
    static <T> String list(List<T> items, Function<T, String> describe) {
        String first = items.stream().limit(MOST_ITEMS).map(describe).collect(Collectors.joining("; "));
        return items.size() <= MOST_ITEMS ? first : first + "; and " + (items.size() - MOST_ITEMS) + " more";
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
