package io.sentinel.spring.observe;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.AntPathMatcher;

/**
 * Guesses which name was meant. Case, spaces around it, an HTTP method, a last slash and the names of path variables
 * make no distance. A URL in place of its pattern, or a route without its context path, is one step away. Otherwise a
 * step is one character, and up to a quarter of them may differ.
 */
final class NearestName {

    private static final int LONGEST_NAME = 256;
    private static final int MOST_STEPS = 8;
    private static final Pattern METHOD_OR_LAST_SLASH =
            Pattern.compile("^(get|head|post|put|patch|delete|options|trace)[: ]\\s*|(?<=.)/$");
    private static final Pattern VARIABLE = Pattern.compile("\\{[^/]*}");

    private NearestName() {}

    /** Null if none is near. */
    static @Nullable String among(Collection<String> names, String wanted) {
        if (wanted.length() > LONGEST_NAME) {
            return null;
        }
        String plain = plain(wanted);
        int limit = Math.min(MOST_STEPS, plain.length() / 4);
        List<String> best = new ArrayList<>();
        for (String name : names) {
            int steps = name.length() > LONGEST_NAME ? Integer.MAX_VALUE : steps(plain, plain(name), limit);
            if (steps < limit) {
                best.clear();
                limit = steps;
            }
            if (steps == limit) {
                best.add(name);
            }
        }
        return best.stream()
                .min(Comparator.<String>comparingInt(name -> distance(wanted, name, LONGEST_NAME))
                        .thenComparing(Comparator.naturalOrder()))
                .orElse(null);
    }

    private static String plain(String name) {
        String bare = METHOD_OR_LAST_SLASH
                .matcher(name.strip().toLowerCase(Locale.ROOT))
                .replaceAll("");
        return VARIABLE.matcher(bare).replaceAll("*");
    }

    private static int steps(String wanted, String name, int limit) {
        if (wanted.equals(name)) {
            return 0;
        }
        boolean sameRoute = wanted.startsWith("/")
                && name.startsWith("/")
                && (name.endsWith(wanted)
                        || (name.contains("*") && !name.equals("/**") && new AntPathMatcher().match(name, wanted)));
        return sameRoute ? 1 : distance(wanted, name, limit);
    }

    /** The characters to add, drop, change or swap; any number above {@code limit} once it is sure to be above. */
    static int distance(String a, String b, int limit) {
        if (Math.abs(a.length() - b.length()) > limit) {
            return limit + 1;
        }
        int[] older = new int[b.length() + 1];
        int[] previous = IntStream.rangeClosed(0, b.length()).toArray();
        int[] row = new int[b.length() + 1];
        for (int i = 1; i <= a.length(); i++) {
            row[0] = i;
            int least = i;
            for (int j = 1; j <= b.length(); j++) {
                int change = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
                row[j] = Math.min(previous[j - 1] + change, Math.min(previous[j], row[j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    row[j] = Math.min(row[j], older[j - 2] + 1);
                }
                least = Math.min(least, row[j]);
            }
            if (least > limit) {
                return limit + 1;
            }
            int[] free = older;
            older = previous;
            previous = row;
            row = free;
        }
        return previous[b.length()];
    }
}
