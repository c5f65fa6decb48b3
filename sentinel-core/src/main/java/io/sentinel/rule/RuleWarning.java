package io.sentinel.rule;

/**
 * A field of a valid rule that does not do what it seems to say. The rule still loads.
 *
 * @param field the field's path in the document
 * @param reason what happens instead, worded to follow the field's name; it quotes no value
 */
public record RuleWarning(String field, Kind kind, String reason) {

    /** What is wrong, for showing it in another language. */
    public enum Kind {
        /** The rule's other fields make this one meaningless. */
        NO_EFFECT,
        /** A star in text that is compared exactly. */
        NO_WILDCARD,
        /** White space before or after a name. */
        STRAY_SPACE,
        /** {@code default} or {@code other} in an authority rule. */
        ORDINARY_ORIGIN,
        FRACTION_DROPPED,
        NO_WARM_UP,
        /** {@code paramIdx} on a web route. */
        NO_ARGUMENTS,
        /** {@code paramItem} on a method. */
        NO_REQUEST,
        NO_GATEWAY
    }

    /** What is known of the application in which a rule runs. */
    public interface Application {
        boolean isGateway();

        /** Whether calls to the resource are web requests, and nothing else. */
        boolean isWebRoute(String resource);

        /** Whether calls to the resource are calls of an annotated method, and nothing else. */
        boolean isMethod(String resource);
    }

    /** For example {@code limitApp is compared exactly, so * is no wildcard}. */
    @Override
    public String toString() {
        return field + " " + reason;
    }
}
