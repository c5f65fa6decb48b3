package io.sentinel.rule;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Where a {@link QuotaRule} finds a caller's key or plan, as {@code per} and {@code planFrom} spell it.
 *
 * @param name what follows the colon; empty for a source that takes nothing
 */
public record CallerAttribute(Source source, String name) {

    /** What {@link #parse} accepts, worded to follow "use". */
    public static final String FORMS =
            "one of client-ip, principal, claim:<name>, header:<name>, query:<name>, cookie:<name>, path:<variable>,"
                    + " origin, argument:<position>, bean:<name>";

    /** The characters of a header's or a cookie's name. */
    static final String HTTP_TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    /** The part before the colon. */
    public enum Source {
        CLIENT_IP(""),
        PRINCIPAL(""),
        CLAIM("\\S+"),
        HEADER(HTTP_TOKEN),
        QUERY("\\S+"),
        COOKIE(HTTP_TOKEN),
        PATH("[^\\s{}/]+"),
        ORIGIN(""),
        /** By position from 0. A negative one counts from the end. */
        ARGUMENT("-?\\d{1,3}"),
        BEAN("\\S+");

        private final Pattern names;

        Source(String names) {
            this.names = Pattern.compile(names);
        }

        private String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Reads {@code principal}, {@code header:X-Api-Key} and the like; empty for other text. */
    public static Optional<CallerAttribute> parse(String text) {
        String[] parts = text.split(":", 2);
        String name = parts.length == 2 ? parts[1].strip() : "";
        return Arrays.stream(Source.values())
                .filter(source -> source.word().equalsIgnoreCase(parts[0].strip())
                        && source.names.matcher(name).matches())
                .findFirst()
                .map(source ->
                        new CallerAttribute(source, source == Source.HEADER ? name.toLowerCase(Locale.ROOT) : name));
    }

    /** One spelling for each attribute. Redis keys are made from it, so it must never change. */
    @Override
    public String toString() {
        return name.isEmpty() ? source.word() : source.word() + ":" + name;
    }
}
