package io.sentinel.datasource.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a file's new content has stopped changing. JSON and XML close what they open, so half a document is a
 * fault and needs no wait. Half a YAML file is often valid: cut in {@code count: 1000}, it sets a limit of 1. Such
 * content must stay the same for one refresh interval, but for 1 second at least and 3 at most. Not thread-safe.
 */
public final class Settling {

    /** Any content gets this long, which keeps a quick writer's first half from being logged as a fault. */
    static final long SHORTEST_MS = 50;

    private static final long LEAST_QUIET_MS = 1000;
    private static final long MOST_QUIET_MS = 3000;
    private static final int MOST_WAITS_AT_START = 10;

    private final long quietNanos;
    private final LongSupplier nanoTime;
    private @Nullable String candidate;
    private long sinceNanos;

    Settling(boolean openEnded, Duration interval, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        long quietMs = Math.max(LEAST_QUIET_MS, Math.min(interval.toMillis(), MOST_QUIET_MS));
        quietNanos = openEnded ? TimeUnit.MILLISECONDS.toNanos(quietMs) : 0;
    }

    /** For a known format, which is open-ended if half a document can be valid. */
    public static Settling of(boolean openEnded, Duration interval) {
        return new Settling(openEnded, interval, System::nanoTime);
    }

    /** For a file that a converter reads, of whose format only the name can tell. */
    public static Settling ofName(String fileName, Duration interval) {
        String name = fileName.toLowerCase(Locale.ROOT);
        return new Settling(!name.endsWith(".json") && !name.endsWith(".xml"), interval, System::nanoTime);
    }

    /** Whether the content with this digest is all that has been seen for long enough. */
    boolean hasLasted(String digest) {
        if (!digest.equals(candidate)) {
            candidate = digest;
            sinceNanos = nanoTime.getAsLong();
        }
        return nanoTime.getAsLong() - sinceNanos >= quietNanos;
    }

    void reset() {
        candidate = null;
    }

    /** Whether new content is being waited for, so that the next look should come soon. */
    public boolean isUnderWay() {
        return candidate != null;
    }

    /** At start-up there is no earlier content to compare with, so the file's time must be a second old. */
    void awaitWriter(Path path) {
        try {
            for (int i = 0; quietNanos > 0 && i < MOST_WAITS_AT_START; i++) {
                long modifiedMs = Files.getLastModifiedTime(path).toMillis();
                long ageMs = System.currentTimeMillis() - modifiedMs;
                if (Math.abs(ageMs) >= LEAST_QUIET_MS) {
                    return;
                }
                Thread.sleep(LEAST_QUIET_MS - ageMs);
            }
        } catch (IOException e) {
            // The read that follows meets the same failure, and reports it.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
