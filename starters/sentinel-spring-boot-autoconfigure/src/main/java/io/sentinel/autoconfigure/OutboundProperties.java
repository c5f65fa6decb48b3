package io.sentinel.autoconfigure;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The parts of autopilot that work between services.
 *
 * @param deadline Time for a request that arrives without a deadline. By default it gets none.
 * @param secret What your services share, to sign the priority, tenant and user that they pass on. At least 16
 *     characters. Without it, a caller can only shorten its deadline and lower its priority.
 * @param ownHosts Hosts that are your own services though no load balancer finds them, such as orders or *.internal.
 *     They are sent the deadline and the priority.
 * @param user What names the user of a request, in the forms of a quota's "per", so that overload sheds few users
 *     wholly. By default each request stands alone.
 */
@ConfigurationProperties(AutopilotProperties.PREFIX)
public record OutboundProperties(
        @DefaultValue Instances instances,
        @DefaultValue Deadlines deadlines,
        @DefaultValue Retries retries,
        @DefaultValue BackPressure backPressure,
        @Nullable Duration deadline,
        @Nullable String secret,
        @DefaultValue List<String> ownHosts,
        @Nullable String user) {

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "OutboundProperties[deadline=" + deadline + ", ownHosts=" + ownHosts + ", user=" + user + "]";
    }

    /**
     * The choice among a service's instances.
     *
     * @param enabled Whether to prefer healthy and quick instances, and to set aside one that is much worse than its
     *     peers. Follows autopilot.enabled by default.
     */
    public record Instances(@Nullable Boolean enabled) {}

    /**
     * The time that a request has left.
     *
     * @param enabled Whether to read, enforce and pass on deadlines. Follows autopilot.enabled by default.
     */
    public record Deadlines(@Nullable Boolean enabled) {}

    /**
     * Further attempts of a failed call.
     *
     * @param enabled Whether to retry where that is safe, and to hold every retry to a budget. Follows
     *     autopilot.enabled by default.
     */
    public record Retries(@Nullable Boolean enabled) {}

    /**
     * What a caller does about an overloaded backend.
     *
     * @param enabled Whether to refuse locally what a backend is shedding, and to pass on priority, tenant and user.
     *     Follows autopilot.enabled by default.
     */
    public record BackPressure(@Nullable Boolean enabled) {}
}
