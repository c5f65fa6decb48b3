package io.sentinel.dashboard;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * The dashboard's own settings.
 *
 * @param dataDir where the embedded database lives; by default {@code .sentinel-dashboard} in the user's home
 * @param token what applications must present; empty if they need none
 * @param alibabaNetworks the networks, in CIDR notation, from which Alibaba's client is accepted; null for the default
 */
@ConfigurationProperties(DashboardProperties.PREFIX)
public record DashboardProperties(
        @DefaultValue("") String dataDir,
        @DefaultValue("") String token,
        @DefaultValue Auth auth,
        @DefaultValue Limits limits,
        @Nullable List<String> alibabaNetworks) {

    static final String PREFIX = "sentinel.dashboard";
    private static final String WELL_KNOWN = "sentinel";

    public DashboardProperties {
        // A secret that comes from a file usually ends in a line break.
        token = token.strip();
    }

    /** Whether the dashboard may be reached from other machines. */
    public boolean secured() {
        return !auth.hasDefaultPassword() && !token.isEmpty();
    }

    /**
     * Where Alibaba's client is accepted from. Behind a proxy on this machine everyone looks like loopback, so that is
     * the default only while the dashboard has neither a password of its own nor a token, and thus nothing to guard.
     */
    public List<String> acceptedAlibabaNetworks() {
        if (alibabaNetworks != null) {
            return alibabaNetworks;
        }
        return auth.password().equals(WELL_KNOWN) && token.isEmpty() ? List.of("127.0.0.0/8", "::1") : List.of();
    }

    @Override
    public String toString() {
        return "DashboardProperties[" + auth + ", " + limits + "]";
    }

    /**
     * The two accounts from the settings. The read-only one exists only if it has a password.
     *
     * @param proxies the networks, in CIDR notation, whose {@code X-Forwarded-For} says where a login comes from
     */
    public record Auth(
            @DefaultValue(WELL_KNOWN) String username,
            @DefaultValue(WELL_KNOWN) String password,
            @DefaultValue("viewer") String viewerUsername,
            @DefaultValue("") String viewerPassword,
            @DefaultValue List<String> proxies,
            @DefaultValue Oidc oidc) {

        public Auth {
            password = password.strip();
            viewerPassword = viewerPassword.strip();
            Assert.hasText(password, "sentinel.dashboard.auth.password is empty; give it a value or leave it out");
            Assert.isTrue(
                    viewerPassword.isEmpty() || !username.equals(viewerUsername),
                    "sentinel.dashboard.auth.viewer-username is the admin's name; use another");
        }

        public boolean hasDefaultPassword() {
            return password.equals(WELL_KNOWN) || viewerPassword.equals(WELL_KNOWN);
        }

        @Override
        public String toString() {
            return "Auth[" + username + ", " + viewerUsername + "]";
        }
    }

    /**
     * Sign-in through OpenID Connect, which is on once there is an issuer.
     *
     * @param rolesClaim the claim that lists a person's roles; dots lead into objects
     * @param dashboardUrl the address at which browsers reach the dashboard, if a proxy hides it
     */
    public record Oidc(
            @DefaultValue("") String issuer,
            @DefaultValue("") String clientId,
            @DefaultValue("") String clientSecret,
            @DefaultValue({"profile", "email"}) List<String> scopes,
            @DefaultValue("roles") String rolesClaim,
            @DefaultValue("sentinel-admin") String adminRole,
            @DefaultValue("sentinel-viewer") String viewerRole,
            @DefaultValue("") String dashboardUrl) {

        public Oidc {
            issuer = issuer.strip();
            clientSecret = clientSecret.strip();
            Assert.isTrue(
                    issuer.isEmpty() == clientId.isBlank() && issuer.isEmpty() == clientSecret.isEmpty(),
                    "sentinel.dashboard.auth.oidc needs issuer, client-id and client-secret together; set all or none");
            Assert.isTrue(
                    !adminRole.isBlank() && !viewerRole.isBlank(),
                    "sentinel.dashboard.auth.oidc.admin-role or viewer-role is empty; give it a value or leave it out");
        }

        public boolean enabled() {
            return !issuer.isEmpty();
        }

        @Override
        public String toString() {
            return "Oidc[" + clientId + "]";
        }
    }

    /**
     * How much the dashboard takes on.
     *
     * @param instances over all applications
     * @param resources for each application; the rest are counted under the overflow name
     * @param metricStorage the size of the stored figures, beyond which the oldest go early
     * @param databaseCache the most that the embedded database caches; never more than an eighth of the heap
     */
    public record Limits(
            @DefaultValue("500") int apps,
            @DefaultValue("5000") int instances,
            @DefaultValue("10000") int resources,
            @DefaultValue("8GB") DataSize metricStorage,
            @DefaultValue("128MB") DataSize databaseCache) {

        public Limits {
            Assert.isTrue(
                    apps > 0
                            && instances > 0
                            && resources > 0
                            && metricStorage.toBytes() > 0
                            && databaseCache.toKilobytes() > 0,
                    "each of sentinel.dashboard.limits.* must be more than 0");
        }
    }
}
