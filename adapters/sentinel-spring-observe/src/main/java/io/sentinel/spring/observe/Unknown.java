package io.sentinel.spring.observe;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name that matches nothing. Routes can be listed, so one that is missing is a mistake. Outbound calls cannot, so
 * the first may be still to come.
 */
record Unknown(String name, boolean regex, @Nullable String nearest) {

    private static final Pattern ROUTE = Pattern.compile("([A-Z]+:)?/");
    private static final Pattern OUTBOUND = Pattern.compile("://|#\\w+\\(");

    boolean isLikelyMistake() {
        return !isOutbound() && (isRoute() || nearest != null);
    }

    String message() {
        String verdict;
        if (isOutbound()) {
            verdict = " is an outbound call that has not been made yet";
        } else if (regex) {
            verdict = " is a regex that matches no known route or method, and nothing that has been called";
        } else if (isRoute()) {
            verdict = " is not a known route, and has never been called";
        } else {
            verdict = " has not been called yet, and is not a known route or method";
        }
        return Logs.quoted(name) + verdict + (nearest == null ? "" : " (nearest: " + Logs.quoted(nearest) + ")");
    }

    private boolean isOutbound() {
        return OUTBOUND.matcher(name).find();
    }

    private boolean isRoute() {
        return ROUTE.matcher(name).lookingAt();
    }
}
