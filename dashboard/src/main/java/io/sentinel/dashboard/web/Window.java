package io.sentinel.dashboard.web;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stretch of time that the charts show.
 *
 * @param minutes up to a week; the page offers {@link #LENGTHS}
 * @param end in epoch seconds; null to follow the present
 */
record Window(int minutes, @Nullable Long end, Instant now) {

    private static final int DAY = 24 * 60;
    private static final Duration KEPT = Duration.ofDays(7);
    static final List<Integer> LENGTHS = List.of(1, 5, 15, 60, 360, DAY, 7 * DAY);

    Window {
        minutes = minutes >= 1 && minutes <= KEPT.toMinutes() ? minutes : 5;
        end = end == null || end > now.getEpochSecond()
                ? null
                : Math.max(end, now.minus(KEPT).getEpochSecond());
    }

    public Instant from() {
        return to().minusSeconds(minutes * 60L);
    }

    public Instant to() {
        return end == null ? now : Instant.ofEpochSecond(end);
    }

    public long earlierEnd() {
        return from().getEpochSecond();
    }

    /** Null once it reaches the present. */
    public @Nullable Long laterEnd() {
        long later = to().getEpochSecond() + minutes * 60L;
        return later < now.getEpochSecond() ? later : null;
    }

    /** How long the charts wait between updates; null if what they show cannot change. */
    public @Nullable Integer pauseMillis() {
        if (end != null) {
            return null;
        }
        return minutes <= 15 ? 1000 : minutes <= 60 ? 3000 : 30_000;
    }
}
