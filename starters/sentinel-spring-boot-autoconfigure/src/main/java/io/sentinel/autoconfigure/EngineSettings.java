package io.sentinel.autoconfigure;

import io.sentinel.JvmSettings;
import io.sentinel.SentinelBuilder;
import io.sentinel.outbound.OutboundSettings;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** Hands the keys that are set to the builder, and names the key of each value that it refuses. */
final class EngineSettings {

    private static final String PREFIX = "spring.cloud.sentinel.";

    private final List<String> faults = new ArrayList<>();

    private EngineSettings() {}

    /** @throws InvalidSettingsException with every value that is out of range */
    static void apply(
            SentinelProperties properties,
            AutopilotProperties autopilot,
            OutboundProperties outbound,
            Environment environment,
            SentinelBuilder builder) {
        JvmSettings.load()
                .get("app.name")
                .or(() -> Stream.of("project.name", "spring.application.name")
                        .map(key -> environment.getProperty(key, "").strip())
                        .filter(name -> !name.isEmpty())
                        .findFirst())
                .ifPresent(builder::appName);
        EngineSettings settings = new EngineSettings();
        settings.apply(properties, builder);
        builder.outbound(settings.outbound(autopilot, outbound));
        if (!settings.faults.isEmpty()) {
            throw new InvalidSettingsException(settings.faults);
        }
    }

    private void apply(SentinelProperties properties, SentinelBuilder builder) {
        use("flow.cold-factor", properties.flow().coldFactor(), factor -> {
            if (factor > 1) {
                builder.coldFactor(factor);
            } else {
                // Existing configurations rely on such a value meaning the default.
                System.getLogger("io.sentinel")
                        .log(
                                Level.WARNING,
                                PREFIX + "flow.cold-factor is " + factor + ", and is ignored; use 2 or more");
            }
        });

        SentinelProperties.Log log = properties.log();
        use("log.dir", log.dir(), directory -> {
            if (!directory.isBlank()) {
                builder.logDirectory(Path.of(directory.strip()));
            }
        });
        use("log.switch-pid", log.switchPid(), builder::pidInLogNames);

        SentinelProperties.Metric metric = properties.metric();
        use("metric.charset", metric.charset(), builder::logCharset);
        use("metric.file-single-size", metric.fileSingleSize(), size -> builder.metricFileBytes(size.toBytes()));
        use("metric.file-total-count", metric.fileTotalCount(), builder::metricFileCount);

        SentinelProperties.Capacity capacity = properties.capacity();
        use("capacity.max-resources", capacity.maxResources(), builder::maxResources);
        use("capacity.max-origins-per-resource", capacity.maxOriginsPerResource(), builder::maxOriginsPerResource);
        use("capacity.max-callers", capacity.maxCallers(), builder::maxCallers);
        use("capacity.key-memory", capacity.keyMemory(), size -> builder.keyMemoryBytes(size.toBytes()));
    }

    private OutboundSettings outbound(AutopilotProperties autopilot, OutboundProperties properties) {
        OutboundSettings.Builder builder = OutboundSettings.builder()
                .instances(autopilot.turnsOn(properties.instances().enabled()))
                .deadlines(autopilot.turnsOn(properties.deadlines().enabled()))
                .retries(autopilot.turnsOn(properties.retries().enabled()))
                .backPressure(autopilot.turnsOn(properties.backPressure().enabled()));
        use("autopilot.deadline", properties.deadline(), builder::deadline);
        // An empty value is how a placeholder such as ${SENTINEL_SECRET:} says that there is none.
        use("autopilot.secret", properties.secret(), secret -> builder.secret(secret.isBlank() ? null : secret));
        use("autopilot.own-hosts", properties.ownHosts(), builder::ownHosts);
        use("autopilot.user", properties.user(), builder::user);
        return builder.build();
    }

    private <T> void use(String key, @Nullable T value, Consumer<T> user) {
        try {
            if (value != null) {
                user.accept(value);
            }
        } catch (IllegalArgumentException e) {
            faults.add(PREFIX + key + ": " + e.getMessage());
        }
    }
}
