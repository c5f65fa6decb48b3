package io.sentinel.autoconfigure.rules;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The copies on which an application restarts while a store or the dashboard is down. A key that is not set leaves the
 * choice to the JVM's settings.
 *
 * @param enabled Whether to keep a copy of the last good rules on disk. True by default.
 * @param dir Directory of the copies. By default, .sentinel/last-good under the user's home.
 */
@ConfigurationProperties("spring.cloud.sentinel.last-good")
public record LastGoodProperties(
        @Nullable Boolean enabled, @Nullable String dir) {}
