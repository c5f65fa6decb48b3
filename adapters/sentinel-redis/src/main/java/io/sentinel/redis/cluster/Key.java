package io.sentinel.redis.cluster;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Which counter a call is for. Its name in Redis is a released format: a change would reopen every spent quota. */
record Key(String resource, String rule, String value) {

    private static final int LONGEST_KEPT = 128;

    static Key of(String resource, String rule, @Nullable Object value) {
        return new Key(small(resource), rule, value == null ? "" : small(textOf(value)));
    }

    /** Values are told apart by type, as they are locally: 7 is not 7L. */
    private static String textOf(Object value) {
        return (value instanceof String ? "=" : value.getClass().getName() + "=") + value;
    }

    private static String small(String text) {
        return text.length() <= LONGEST_KEPT ? text : digest(text);
    }

    /** The resource stays readable for whoever looks into Redis. Values are often credentials, so they do not. */
    String nameUnder(String prefix) {
        return prefix + resource.replaceAll("[^\\w./-]", "_") + ":" + digest(resource + "\n" + rule + "\n" + value);
    }

    /** A short stand-in for a name: the last 52 bits of its digest, which Lua's numbers hold exactly. */
    static long numberOf(String name) {
        return HexFormat.fromHexDigitsToLong(name, name.length() - 13, name.length());
    }

    private static String digest(String text) {
        try {
            return HexFormat.of()
                    .formatHex(
                            MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)), 0, 16);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
