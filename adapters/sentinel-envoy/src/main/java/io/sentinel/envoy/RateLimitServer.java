package io.sentinel.envoy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionService;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.lettuce.core.RedisURI;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.sentinel.Sentinel;
import io.sentinel.redis.cluster.RedisPermitStore;
import io.sentinel.redis.internal.RedisUrls;
import io.sentinel.rule.RuleFault;
import io.sentinel.time.TimeSource;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The program: Envoy's rate-limit service with gRPC health and reflection, on loopback unless told otherwise. */
public final class RateLimitServer implements AutoCloseable {

    private static final Duration RELOAD_INTERVAL = Duration.ofSeconds(1);
    private static final int MAX_REQUEST_BYTES = 256 << 10;

    private final Map<Setting, String> settings;
    private final Deque<Runnable> closers = new ArrayDeque<>();

    final Server grpc;
    final HTTPServer metrics;

    RateLimitServer(Map<Setting, String> settings, TimeSource time) throws IOException {
        this.settings = settings;
        try {
            Sentinel engine = Sentinel.builder().timeSource(time).build();
            closers.push(engine::close);
            RuleFiles rules = new RuleFiles(Path.of(required(Setting.RULE_FILE_PATH)), engine);
            closers.push(engine.extensions().addPeriodicTask(RELOAD_INTERVAL, rules::reload));
            Overrides overrides = new Overrides(engine, time);
            closers.push(engine.extensions().addPeriodicTask(RELOAD_INTERVAL, overrides::forgetIdle));
            RedisPermitStore store = settings.containsKey(Setting.REDIS_URL) ? share(engine) : null;
            InetAddress host = InetAddress.getByName(settings.getOrDefault(Setting.HOST, "127.0.0.1"));
            Metrics hits = new Metrics();
            metrics = hits.serve(
                    host,
                    number(Setting.METRICS_PORT, 10_246),
                    engine.statistics(),
                    rules,
                    store == null ? null : store::isSharing);
            closers.push(metrics::stop);
            boolean logsAccess = settings.getOrDefault(Setting.ACCESS_LOG, "").matches("(?i)true|on|yes|1");
            grpc = serve(host, new RateLimitService(rules, overrides, new Charges(engine), hits, logsAccess));
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        RateLimitServer server;
        try {
            server = new RateLimitServer(Setting.read(), TimeSource.system());
        } catch (IOException | IllegalArgumentException e) {
            System.err.println("The rate-limit service cannot start:\n" + e.getMessage());
            System.exit(1);
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        System.out.println("The rate-limit service listens on "
                + server.grpc.getListenSockets().get(0) + ", and its metrics on port " + server.metrics.getPort());
        server.grpc.awaitTermination();
    }

    private RedisPermitStore share(Sentinel engine) {
        RedisURI address = RedisUrls.parse(Setting.REDIS_URL.toString(), required(Setting.REDIS_URL));
        // Envoy gives up on the service after 20 ms by default, so Redis gets less.
        RedisPermitStore store = RedisPermitStore.builder(settings.getOrDefault(Setting.NAMESPACE, "envoy"), address)
                .deadline(Duration.ofMillis(number(Setting.REDIS_DEADLINE_MS, 15)))
                .build();
        closers.push(store::close);
        store.start();
        engine.extensions().setPermitStore(store);
        return store;
    }

    @SuppressWarnings("deprecation") // Many clients still ask for the older reflection service.
    private Server serve(InetAddress host, RateLimitService service) throws IOException {
        HealthStatusManager health = new HealthStatusManager();
        health.setStatus(RateLimitServiceGrpc.SERVICE_NAME, ServingStatus.SERVING);
        // The name under which envoyproxy/ratelimit reports, and so the one in existing probes.
        health.setStatus("ratelimit", ServingStatus.SERVING);
        Server server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(host, number(Setting.GRPC_PORT, 10_245)), credentials())
                .directExecutor()
                .maxInboundMessageSize(MAX_REQUEST_BYTES)
                .addService(service)
                .addService(service.asVersion2())
                .addService(health.getHealthService())
                .addService(ProtoReflectionServiceV1.newInstance())
                .addService(ProtoReflectionService.newInstance())
                .build()
                .start();
        closers.push(() -> {
            health.enterTerminalState();
            try {
                server.shutdown().awaitTermination(5, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            server.shutdownNow();
        });
        return server;
    }

    /** Half of the TLS settings is a fault, and never a reason to serve in the clear. */
    private ServerCredentials credentials() throws IOException {
        if (Stream.of(Setting.TLS_CERTIFICATE, Setting.TLS_KEY, Setting.TLS_CLIENT_CA)
                .noneMatch(settings::containsKey)) {
            return InsecureServerCredentials.create();
        }
        TlsServerCredentials.Builder tls = TlsServerCredentials.newBuilder()
                .keyManager(new File(required(Setting.TLS_CERTIFICATE)), new File(required(Setting.TLS_KEY)));
        if (settings.containsKey(Setting.TLS_CLIENT_CA)) {
            tls.trustManager(new File(required(Setting.TLS_CLIENT_CA)))
                    .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE);
        }
        return tls.build();
    }

    private String required(Setting setting) {
        return Optional.ofNullable(settings.get(setting))
                .orElseThrow(() -> new IllegalArgumentException(setting + " is not set"));
    }

    private int number(Setting setting, int otherwise) {
        String value = settings.getOrDefault(setting, Integer.toString(otherwise));
        if (!value.matches("\\d{1,5}")) {
            throw new IllegalArgumentException(new RuleFault(setting.toString(), value, "a whole number").toString());
        }
        return Integer.parseInt(value);
    }

    @Override
    public void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
