package io.sentinel.rule;

import java.util.Locale;

/** What a rule that counts each caller apart does with a call that lacks the key. */
public enum WhenMissing {
    /** Counts it by the client's address. Calls that have no address either share one count. */
    ADDRESS,
    /** Lets it pass uncounted. */
    SKIP,
    REFUSE;

    static final String DEFAULT = "address";
    static final FieldType<String> FIELD = FieldType.oneOf(DEFAULT, "skip", "refuse");

    /** Reads the field of a valid rule. */
    public static WhenMissing of(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }
}
