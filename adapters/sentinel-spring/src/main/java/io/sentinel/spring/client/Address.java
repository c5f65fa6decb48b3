package io.sentinel.spring.client;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a URL or URI template that may appear in a name. {@link java.net.URI} cannot split them: it refuses
 * templates, and finds no host in a service name such as {@code order_service}.
 *
 * @param origin the scheme, host and port as they are written; empty if the URL is relative
 */
record Address(String origin, String path) {

    private static final Pattern ORIGIN = Pattern.compile("([^/?#]*+(?<=:)//|//)([^/?#]*+)");

    static Address of(String url) {
        Matcher origin = ORIGIN.matcher(url);
        if (!origin.lookingAt()) {
            return new Address("", withoutParameters(url));
        }
        String authority = origin.group(2);
        return new Address(
                origin.group(1) + authority.substring(authority.lastIndexOf('@') + 1),
                withoutParameters(url.substring(origin.end())));
    }

    /** The origin without its scheme. */
    String hostAndPort() {
        return origin.substring(origin.lastIndexOf('/') + 1);
    }

    /** Drops the query, the fragment and matrix parameters. Their signs mean nothing within a variable's braces. */
    static String withoutParameters(String path) {
        StringBuilder kept = new StringBuilder(path.length());
        int braces = 0;
        boolean matrix = false;
        for (int i = 0; i < path.length(); i++) {
            char sign = path.charAt(i);
            if (sign == '{') {
                braces++;
            } else if (braces > 0) {
                braces -= sign == '}' ? 1 : 0;
            } else if (sign == '?' || sign == '#') {
                break;
            } else if (sign == ';' || sign == '/') {
                matrix = sign == ';';
            }
            if (!matrix) {
                kept.append(sign);
            }
        }
        return kept.toString();
    }
}
