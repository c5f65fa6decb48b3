package io.sentinel.internal;

import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What an engine was built with. {@code SentinelBuilder} documents each value.
 *
 * @param logs null if no files are written
 */
public record Settings(
        String appName,
        boolean adaptive,
        int coldFactor,
        int maxResources,
        int maxOriginsPerResource,
        int maxCallers,
        long keyMemoryBytes,

        @Nullable LogFiles logs) {

    /** Where and how the metric and block logs are written. */
    public record LogFiles(
            Path directory,
            boolean pidInNames,
            Charset charset,
            boolean metrics,
            long metricFileBytes,
            int metricFileCount) {}
}
