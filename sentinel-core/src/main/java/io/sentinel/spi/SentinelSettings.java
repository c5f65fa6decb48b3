package io.sentinel.spi;

import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The values that an engine took from its builder and the JVM's settings. {@code SentinelBuilder} documents each.
 *
 * @param logDirectory null if no files are written
 * @param metricLog whether the metric log is written beside the block log
 */
public record SentinelSettings(
        String appName,
        boolean adaptive,
        int coldFactor,
        int maxResources,
        int maxOriginsPerResource,
        int maxCallers,
        long keyMemoryBytes,
        @Nullable Path logDirectory,
        boolean pidInLogNames,
        Charset logCharset,
        boolean metricLog,
        long metricFileBytes,
        int metricFileCount) {}
