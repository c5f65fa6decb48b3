package io.sentinel.autoconfigure.cluster;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys under {@code spring.cloud.sentinel.cluster}.
 *
 * @param enabled Whether rules in cluster mode are shared through Redis.
 * @param namespace Instances with the same namespace share their limits. The application's name by default.
 * @param deadline The longest that a call waits for Redis. By default 20 ms for a window under a minute, and 250 ms
 *     for a longer one and for a concurrency limit. A plain number is in milliseconds.
 * @param maxKeysPerRule The most values or origins for which one rule keeps a key in Redis. For further ones each
 *     instance enforces its share.
 */
@ConfigurationProperties("spring.cloud.sentinel.cluster")
record SentinelClusterProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String namespace,
        @Nullable Duration deadline,
        @DefaultValue("200000") int maxKeysPerRule,
        @DefaultValue Redis redis) {

    /**
     * Where Redis is.
     *
     * @param url A redis://, rediss:// or redis-sentinel:// URL, or that of any node of a Redis Cluster. Without one,
     *     the application's own spring.data.redis settings are used.
     */
    record Redis(@Nullable String url) {

        /** The URL may hold a password. */
        @Override
        public String toString() {
            return "Redis";
        }
    }
}
