package io.sentinel.redis.internal;

import io.lettuce.core.RedisURI;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Reads the URL of a Redis without ever showing its password. */
public final class RedisUrls {

    private RedisUrls() {}

    /**
     * Reads the value of {@code setting}.
     *
     * @throws IllegalArgumentException that names the setting and has no cause, as that would quote the URL
     */
    public static RedisURI parse(String setting, String url) {
        try {
            URI uri = URI.create(url);
            if (!cutsThePassword(uri)) {
                return RedisURI.create(uri);
            }
        } catch (RuntimeException quotesThePassword) {
            // Reported below.
        }
        throw new IllegalArgumentException(
                setting + " cannot be read; use redis://[[user]:password@]host[:port][/database], with special"
                        + " characters percent-encoded");
    }

    /**
     * A bare {@code @}, {@code #}, {@code ?} or {@code /} ends a password early, and leaves the real {@code @} further
     * on. Lettuce would take part of the password for the host, look it up, and name it in each failure.
     */
    private static boolean cutsThePassword(URI uri) {
        String authority = String.valueOf(uri.getRawAuthority());
        String query = String.valueOf(uri.getRawQuery());
        return authority.indexOf('@') != authority.lastIndexOf('@')
                || hasAt(uri.getRawPath())
                || hasAt(uri.getRawFragment())
                || (hasAt(query) && !query.matches("(.*&)?(clientName|sentinelMasterId)=[^&]*(&[^@]*)?"));
    }

    private static boolean hasAt(@Nullable String part) {
        return part != null && part.contains("@");
    }
}
