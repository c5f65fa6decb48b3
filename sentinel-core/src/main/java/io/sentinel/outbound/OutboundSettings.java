package io.sentinel.outbound;

import io.sentinel.rule.CallerAttribute;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which parts of the protection between services are on. All are off by default; {@code call} rules need none. */
public final class OutboundSettings {

    /** Every part is off. */
    public static final OutboundSettings OFF = builder().build();

    private final boolean instances;
    private final boolean deadlines;
    private final boolean retries;
    private final boolean backPressure;
    private final @Nullable Duration deadline;
    private final @Nullable String secret;
    private final List<String> ownHosts;
    private final @Nullable CallerAttribute user;

    private OutboundSettings(Builder builder) {
        this.instances = builder.instances;
        this.deadlines = builder.deadlines;
        this.retries = builder.retries;
        this.backPressure = builder.backPressure;
        this.deadline = builder.deadline;
        this.secret = builder.secret;
        this.ownHosts = builder.ownHosts;
        this.user = builder.user;
    }

    public static Builder builder() {
        return new Builder();
    }

    public boolean instances() {
        return instances;
    }

    public boolean deadlines() {
        return deadlines;
    }

    public boolean retries() {
        return retries;
    }

    public boolean backPressure() {
        return backPressure;
    }

    public boolean anyEnabled() {
        return instances || deadlines || retries || backPressure;
    }

    public Optional<Duration> deadline() {
        return Optional.ofNullable(deadline);
    }

    public Optional<String> secret() {
        return Optional.ofNullable(secret);
    }

    /** Whether {@code host}, with or without a port, is one of the {@linkplain Builder#ownHosts own hosts}. */
    public boolean isOwnHost(String host) {
        if (ownHosts.isEmpty()) {
            return false;
        }
        int colon = host.lastIndexOf(':');
        String name = (colon > host.lastIndexOf(']') ? host.substring(0, colon) : host).toLowerCase(Locale.ROOT);
        for (String own : ownHosts) {
            if (own.startsWith("*") ? name.endsWith(own.substring(1)) : name.equals(own)) {
                return true;
            }
        }
        return false;
    }

    public Optional<CallerAttribute> user() {
        return Optional.ofNullable(user);
    }

    /** Collects the settings. A value that cannot be used is an {@link IllegalArgumentException}. */
    public static final class Builder {

        /** Anyone who sees one signed header can try guesses offline, so a short secret would be no secret. */
        private static final int SHORTEST_SECRET = 16;

        private static final Duration LONGEST_DEADLINE = Duration.ofDays(1);
        private static final Pattern HOST = Pattern.compile("(\\*\\.)?[a-z0-9_.-]+|\\[[0-9a-f:.]+]");

        private boolean instances;
        private boolean deadlines;
        private boolean retries;
        private boolean backPressure;
        private @Nullable Duration deadline;
        private @Nullable String secret;
        private List<String> ownHosts = List.of();
        private @Nullable CallerAttribute user;

        private Builder() {}

        /** Sets all four switches. */
        public Builder all(boolean enabled) {
            return instances(enabled).deadlines(enabled).retries(enabled).backPressure(enabled);
        }

        /** Prefers healthy and quick instances, and ejects one that is much worse than its peers. */
        public Builder instances(boolean enabled) {
            this.instances = enabled;
            return this;
        }

        /** Reads, enforces and passes on the time that a request has left. */
        public Builder deadlines(boolean enabled) {
            this.deadlines = enabled;
            return this;
        }

        /** Retries where that is safe, and holds every retry to a budget. */
        public Builder retries(boolean enabled) {
            this.retries = enabled;
            return this;
        }

        /** Refuses locally what a backend is shedding, and passes on the priority, tenant and user of a request. */
        public Builder backPressure(boolean enabled) {
            this.backPressure = enabled;
            return this;
        }

        /** The time for a request that arrives without a deadline, from 1 ms to a day. By default it gets none. */
        public Builder deadline(@Nullable Duration deadline) {
            if (deadline != null
                    && (deadline.compareTo(Duration.ofMillis(1)) < 0 || deadline.compareTo(LONGEST_DEADLINE) > 0)) {
                throw new IllegalArgumentException("The deadline is " + deadline + "; use 1 ms to 1 day");
            }
            this.deadline = deadline;
            return this;
        }

        /**
         * What the services of one system share, to sign what they pass on. Without it, a caller can only shorten its
         * deadline and lower its priority. White space around it is ignored, as a mounted file often ends in a newline.
         */
        public Builder secret(@Nullable String secret) {
            String stripped = secret == null ? null : secret.strip();
            if (stripped != null && stripped.length() < SHORTEST_SECRET) {
                throw new IllegalArgumentException(
                        "The secret has " + stripped.length() + " characters; use " + SHORTEST_SECRET + " or more");
            }
            this.secret = stripped;
            return this;
        }

        /** Hosts that are our own services though no load balancer finds them: {@code orders} or {@code *.internal}. */
        public Builder ownHosts(Collection<String> hosts) {
            List<String> names = hosts.stream()
                    .map(host -> host.strip().toLowerCase(Locale.ROOT))
                    .toList();
            for (String name : names) {
                if (!HOST.matcher(name).matches()) {
                    throw new IllegalArgumentException("An own host is '" + name
                            + "'; use a name such as orders or *.internal, with no scheme or port");
                }
            }
            this.ownHosts = names;
            return this;
        }

        /** What names a request's user, such as {@code principal}, so that overload sheds few users wholly. By default each request stands alone. */
        public Builder user(String attribute) {
            this.user = CallerAttribute.parse(attribute.strip())
                    .orElseThrow(() -> new IllegalArgumentException(
                            "The user is named by '" + attribute + "'; use " + CallerAttribute.FORMS));
            return this;
        }

        public OutboundSettings build() {
            return new OutboundSettings(this);
        }
    }
}
