package io.sentinel.transport;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.datasource.internal.Started;
import io.sentinel.rule.RuleOwner;
import io.sentinel.spi.RuleSource;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An engine's connection to a dashboard, and the source of its rules in the dashboard's tier. All of its work is done
 * on threads of its own, which end when the engine closes it. Its state is among {@link Rules#sources()}.
 *
 * <pre>{@code
 * sentinel.rules().attach(DashboardClient.builder().dashboards("localhost:8080").build(sentinel));
 * }</pre>
 */
public final class DashboardClient implements RuleSource {

    public static final RuleOwner OWNER = new RuleOwner("dashboard", RuleOwner.Tier.DASHBOARD);

    private final Supplier<Sentinel> engine;
    private final TransportSettings settings;
    private final @Nullable LastGoodCopies copies;
    private final Started<Connection> connection = new Started<>(Connection::close);

    DashboardClient(Supplier<Sentinel> engine, TransportSettings settings, @Nullable LastGoodCopies copies) {
        this.engine = engine;
        this.settings = settings;
        this.copies = copies;
    }

    public static DashboardClientBuilder builder() {
        return new DashboardClientBuilder();
    }

    @Override
    public RuleOwner owner() {
        return OWNER;
    }

    /** Loads the last good copy, and returns without waiting for the dashboard. */
    @Override
    public void start(Sink sink) {
        Connection started = new Connection(
                engine, settings, sink, Objects.requireNonNullElseGet(copies, () -> LastGoodCopies.of(sink.appName())));
        started.start();
        connection.hold(started);
    }

    /** Returns when the dashboard's rules are in force, when it is clear that none will come now, or after the limit. */
    public void awaitFirstRules(Duration limit) {
        connection.get().ifPresent(current -> current.awaitFirstRules(limit));
    }

    /** The settings in effect. Reading them does no I/O. */
    public Status status() {
        Announced announced = connection.get().map(Connection::announced).orElseGet(() -> Announced.initial(settings));
        return new Status(settings.dashboards(), announced.ip(), announced.port(), settings.heartbeatInterval());
    }

    @Override
    public void close() {
        connection.close();
    }

    /**
     * How the client presents itself.
     *
     * @param clientIp the announced address; empty until one is known
     * @param commandPort the port that is open for Alibaba's dashboard, or else the one that would be tried
     */
    public record Status(List<URI> dashboards, String clientIp, int commandPort, Duration heartbeatInterval) {

        /** The defaults, which is all there is to show without a dashboard. */
        public static final Status UNCONFIGURED = new Status(List.of(), "", 8719, Duration.ofSeconds(10));
    }
}
