package io.sentinel.internal.log;

import io.sentinel.block.BlockException;
import io.sentinel.internal.EngineClock;
import io.sentinel.metric.Statistics;
import io.sentinel.spi.Call;
import io.sentinel.spi.SentinelListener;
import io.sentinel.spi.SentinelSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Sums refusals in memory, and writes one line for each second and distinct cause to {@code sentinel-block.log}. */
final class BlockLog implements SentinelListener {

    static final long MAX_FILE_BYTES = 300L << 20;

    private static final int BACKUPS = 3;
    private static final int MAX_CAUSES = 6000;
    private static final int LONGEST_DETAIL = 256;
    private static final int LONGEST_RESOURCE = 1024;

    private final Path directory;
    private final SentinelSettings settings;
    private final long maxFileBytes;
    private final ZoneId zone;
    private final Map<Cause, Long> counts = new ConcurrentHashMap<>();

    BlockLog(Path directory, SentinelSettings settings, long maxFileBytes, ZoneId zone) {
        this.directory = directory;
        this.settings = settings;
        this.maxFileBytes = maxFileBytes;
        this.zone = zone;
    }

    @Override
    public void onRefusal(Call call, BlockException refusal) {
        long second = call.nanos() / EngineClock.SECOND;
        Cause cause = new Cause(
                second,
                cut(refusal.getResourceName(), LONGEST_RESOURCE),
                refusal.getClass(),
                cut(refusal.getRuleLimitApp(), LONGEST_DETAIL),
                cut(call.caller().origin(), LONGEST_DETAIL),
                refusal.getRuleId());
        if (counts.size() >= MAX_CAUSES && !counts.containsKey(cause)) {
            cause = new Cause(second, Statistics.OVERFLOW, refusal.getClass(), "", "", null);
        }
        counts.merge(cause, (long) call.count(), Long::sum);
    }

    private static String cut(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length);
    }

    /** Writes the seconds before {@code untilSecond}. They are dropped even if that fails, so memory stays bounded. */
    void write(long untilSecond, long wallSkewSeconds) {
        StringBuilder lines = new StringBuilder();
        counts.keySet().stream()
                .filter(cause -> cause.second() < untilSecond)
                .sorted(Comparator.comparingLong(Cause::second).thenComparing(Cause::resource))
                .forEachOrdered(cause -> lines.append(
                                LogText.TIME.format(Instant.ofEpochSecond(cause.second() + wallSkewSeconds)
                                        .atZone(zone)))
                        .append("|1|")
                        .append(cause.columns())
                        .append('|')
                        .append(counts.remove(cause))
                        .append(",0\r\n"));
        if (lines.isEmpty()) {
            return;
        }
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            if (LogText.sizeOf(file(0)) >= maxFileBytes) {
                rotate();
            }
            LogText.append(file(0), lines.toString().getBytes(settings.logCharset()));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write the block log in " + directory, e);
        }
    }

    private void rotate() throws IOException {
        for (int backup = BACKUPS; backup > 0; backup--) {
            if (Files.exists(file(backup - 1))) {
                Files.move(file(backup - 1), file(backup), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private Path file(int backup) {
        return directory.resolve(
                "sentinel-block.log" + LogText.pidSuffix(settings) + (backup == 0 ? "" : "." + backup));
    }

    private record Cause(
            long second,
            String resource,
            Class<?> type,
            String limitApp,
            String origin,
            @Nullable Long ruleId) {

        /** Method names hold commas, so the resource keeps them; a reader counts the other columns from the right. */
        String columns() {
            return LogText.field(String.join(
                    ",",
                    resource,
                    type.getSimpleName(),
                    limitApp.replace(',', '_'),
                    origin.replace(',', '_'),
                    Objects.toString(ruleId, "")));
        }
    }
}
