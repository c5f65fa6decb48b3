package io.sentinel.autoconfigure;

import io.sentinel.rule.CallerAttribute;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The one switch for every protection that needs no numbers. Each part also has a switch of its own, which wins when it
 * is set.
 *
 * @param enabled Whether to turn on every protection that needs no numbers.
 * @param tenant Where a call's tenant is found, in the forms of a quota's per, such as header:X-Api-Key or principal. An
 *     overloaded service is shared fairly between tenants. A call without one counts by its origin, else its address.
 */
@ConfigurationProperties(AutopilotProperties.PREFIX)
public record AutopilotProperties(
        @DefaultValue("false") boolean enabled, @Nullable String tenant) {

    public static final String PREFIX = "spring.cloud.sentinel.autopilot";

    /**
     * Where the tenant is found; empty if that is not set.
     *
     * @throws IllegalArgumentException if it is set to none of the forms
     */
    public Optional<CallerAttribute> tenantAttribute() {
        return Optional.ofNullable(tenant)
                .filter(text -> !text.isBlank())
                .map(text -> CallerAttribute.parse(text)
                        .orElseThrow(() -> new IllegalArgumentException(
                                PREFIX + ".tenant is '" + text + "'; use " + CallerAttribute.FORMS)));
    }

    /** Whether a part is on, given its own switch, which is null when it is not set. */
    public boolean turnsOn(@Nullable Boolean ownSwitch) {
        return ownSwitch == null ? enabled : ownSwitch;
    }
}
