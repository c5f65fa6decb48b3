package io.sentinel.dashboard;

import io.sentinel.dashboard.storage.WaitingFileSystem;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.logging.DeferredLogFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.unit.DataSize;

/** The defaults that depend on other settings: where to listen, where the embedded database is, and time-outs. */
final class DerivedDefaults implements EnvironmentPostProcessor {

    private static final String HOW_TO_OPEN = "To listen elsewhere, set a password of your own in "
            + "sentinel.dashboard.auth.password and a token for applications in sentinel.dashboard.token.";

    private static final String H2_SETTINGS = ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE"
            + ";DB_CLOSE_ON_EXIT=FALSE;LOCK_TIMEOUT=10000;QUERY_CACHE_SIZE=64;CACHE_SIZE=";

    /**
     * After a fail-over, connections to the old server go silent. A query in flight then fails after 10 s, and each of
     * the 16 idle ones is found out in half a second, so work resumes within 20 s.
     */
    private static final Map<String, Object> POSTGRESQL_TIME_OUTS = Map.of(
            "spring.datasource.hikari.data-source-properties.socketTimeout", "10",
            "spring.datasource.hikari.validation-timeout", "500",
            "spring.datasource.hikari.connection-timeout", "10000");

    private final Log log;

    DerivedDefaults(DeferredLogFactory logs) {
        this.log = logs.getLog(DerivedDefaults.class);
    }

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        Binder binder = Binder.get(environment);
        DashboardProperties properties = binder.bindOrCreate(DashboardProperties.PREFIX, DashboardProperties.class);
        Map<String, Object> derived = new HashMap<>();
        if (!properties.secured()) {
            InetAddress address =
                    binder.bind("server.address", InetAddress.class).orElseGet(InetAddress::getLoopbackAddress);
            if (!address.isLoopbackAddress()) {
                throw new IllegalStateException("server.address is " + address.getHostAddress()
                        + ", but this dashboard may listen on loopback only. " + HOW_TO_OPEN);
            }
            derived.put("server.address", address.getHostAddress());
            log.info("Listening on loopback only. " + HOW_TO_OPEN);
        }
        String url = environment.getProperty("spring.datasource.url", "");
        if (url.startsWith("jdbc:postgresql:")) {
            environment.getPropertySources().addLast(new MapPropertySource("time-outs", POSTGRESQL_TIME_OUTS));
        } else if (url.isBlank()) {
            Path directory = properties.dataDir().isBlank()
                    ? Path.of(System.getProperty("user.home"), ".sentinel-dashboard")
                    : Path.of(properties.dataDir()).toAbsolutePath();
            long cache = cacheKilobytes(
                    properties.limits().databaseCache(), Runtime.getRuntime().maxMemory());
            // "retry:" reopens the file after an interrupt, which would otherwise close the database for everyone.
            String files = WaitingFileSystem.install() + "retry:" + directory.resolve("dashboard");
            derived.put("spring.datasource.url", "jdbc:h2:" + files + H2_SETTINGS + cache);
            derived.put("spring.datasource.username", "sa");
            log.info("Keeping rules and metrics in " + directory);
        }
        // First, so that a setting that is present but empty does not hide its default.
        environment.getPropertySources().addFirst(new MapPropertySource("derived defaults", derived));
    }

    /** H2 takes the size that it is given, whatever the size of the heap. */
    static long cacheKilobytes(DataSize limit, long heapBytes) {
        return Math.min(limit.toKilobytes(), DataSize.ofBytes(heapBytes / 8).toKilobytes());
    }
}
