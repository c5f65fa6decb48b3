package io.sentinel.autoconfigure;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The engine's keys. A key that is not set is null here, which leaves the engine's default or the value from
 * {@code sentinel.properties}; the defaults that IDEs show are in the additional configuration metadata.
 */
@ConfigurationProperties("spring.cloud.sentinel")
public record SentinelProperties(
        @DefaultValue Adaptive adaptive,
        @DefaultValue Flow flow,
        @DefaultValue Log log,
        @DefaultValue Metric metric,
        @DefaultValue Capacity capacity) {

    /**
     * Overload protection.
     *
     * @param enabled Whether to find how many inbound calls the service can have in flight, and refuse the rest.
     *     It follows autopilot.enabled unless it is set.
     */
    public record Adaptive(@Nullable Boolean enabled) {}

    /**
     * Flow rules.
     *
     * @param coldFactor How many times slower a cold resource starts under a warm-up rule. At least 2.
     */
    public record Flow(@Nullable Integer coldFactor) {}

    /**
     * The metric and block logs.
     *
     * @param dir Directory of the metric and block logs. No file is written unless it is set.
     * @param switchPid Whether to put the process id in the names of log files.
     */
    public record Log(@Nullable String dir, @Nullable Boolean switchPid) {}

    /**
     * The metric log.
     *
     * @param charset Charset of the metric and block logs.
     * @param fileSingleSize Size at which a new metric file is begun. A plain number is in bytes.
     * @param fileTotalCount Number of metric files that are kept.
     */
    public record Metric(
            @Nullable Charset charset,
            @Nullable DataSize fileSingleSize,
            @Nullable Integer fileTotalCount) {}

    /**
     * Bounds on memory. Rules are enforced past each of them.
     *
     * @param maxResources Number of resources with statistics of their own, besides those that rules name.
     * @param maxOriginsPerResource Number of a resource's origins with statistics of their own.
     * @param maxCallers Number of origins and entrances with statistics in all, besides each resource's first.
     * @param keyMemory Heap that all rules together may use for what they count by key, origin or resource name. An
     *     eighth of the heap by default. A plain number is in bytes.
     */
    public record Capacity(
            @Nullable Integer maxResources,
            @Nullable Integer maxOriginsPerResource,
            @Nullable Integer maxCallers,
            @Nullable DataSize keyMemory) {}
}
