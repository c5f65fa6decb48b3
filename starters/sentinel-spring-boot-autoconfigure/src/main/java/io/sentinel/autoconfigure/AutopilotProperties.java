package io.sentinel.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The one switch for every protection that needs no numbers. Each part also has a switch of its own, which wins when it
 * is set.
 *
 * @param enabled Whether to turn on every protection that needs no numbers.
 */
@ConfigurationProperties(AutopilotProperties.PREFIX)
public record AutopilotProperties(@DefaultValue("false") boolean enabled) {

    public static final String PREFIX = "spring.cloud.sentinel.autopilot";

    /** Whether a part is on, given its own switch, which is null when it is not set. */
    public boolean turnsOn(@Nullable Boolean ownSwitch) {
        return ownSwitch == null ? enabled : ownSwitch;
    }
}
