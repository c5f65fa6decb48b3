package io.sentinel.rule;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One limit of a {@link QuotaRule}: so many permits in any stretch of time as long as the window. */
public record QuotaLimit(long count, Duration window) {

    /** The longest window. */
    public static final Duration LONGEST_WINDOW = Duration.ofDays(31);

    /** Redis counts in doubles, which are exact for 15 digits. */
    private static final Pattern FORM = Pattern.compile(
            "(\\d{1,15})\\s*/\\s*(\\d{0,7})\\s*(s|secs?|seconds?|mins?|minutes?|h|hours?|d|days?)",
            Pattern.CASE_INSENSITIVE);

    /** Reads {@code 10/s}, {@code 20/10s}, {@code 5/min}, {@code 100/hour} or {@code 1000/day}; empty for other text. */
    public static Optional<QuotaLimit> parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            return Optional.empty();
        }
        ChronoUnit unit = switch (form.group(3).toLowerCase(Locale.ROOT).charAt(0)) {
            case 's' -> ChronoUnit.SECONDS;
            case 'm' -> ChronoUnit.MINUTES;
            case 'h' -> ChronoUnit.HOURS;
            default -> ChronoUnit.DAYS;
        };
        Duration window = Duration.of(form.group(2).isEmpty() ? 1 : Long.parseLong(form.group(2)), unit);
        return window.isZero() || window.compareTo(LONGEST_WINDOW) > 0
                ? Optional.empty()
                : Optional.of(new QuotaLimit(Long.parseLong(form.group(1)), window));
    }
}
