package io.sentinel.envoy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.sentinel.metric.Statistics;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Serves {@code /metrics} from the answers that were given. The only label that varies is the configured limit. */
final class Metrics {

    private final Map<String, Hits> hitsByLimit = new ConcurrentHashMap<>();

    void count(String limit, Code answer, int hits) {
        Hits counted = hitsByLimit.computeIfAbsent(limit, unused -> new Hits(new LongAdder(), new LongAdder()));
        (answer == Code.OK ? counted.ok() : counted.overLimit()).add(hits);
    }

    /** {@code sharing} is null if there is no Redis. */
    HTTPServer serve(
            InetAddress host, int port, Statistics statistics, RuleFiles rules, @Nullable BooleanSupplier sharing)
            throws IOException {
        PrometheusRegistry registry = new PrometheusRegistry();
        CounterWithCallback.builder()
                .name("sentinel_rls_hits_total")
                .help("Hits by limit and result")
                .labelNames("limit", "result")
                .callback(sample -> hitsByLimit.forEach((limit, hits) -> {
                    sample.call(hits.ok().doubleValue(), limit, "ok");
                    sample.call(hits.overLimit().doubleValue(), limit, "over_limit");
                    sample.call((double) statistics.totals(limit).wouldRefuse(), limit, "shadow");
                }))
                .register(registry);
        gauge(
                registry,
                "sentinel_rls_rules_faulty",
                "1 while the files have faults and the last good limits apply",
                rules::isFaulty);
        if (sharing != null) {
            gauge(registry, "sentinel_rls_sharing", "1 while Redis answers in time", sharing);
        }
        return HTTPServer.builder()
                .inetAddress(host)
                .port(port)
                .registry(registry)
                .buildAndStart();
    }

    private static void gauge(PrometheusRegistry registry, String name, String help, BooleanSupplier value) {
        GaugeWithCallback.builder()
                .name(name)
                .help(help)
                .callback(sample -> sample.call(value.getAsBoolean() ? 1 : 0))
                .register(registry);
    }

    private record Hits(LongAdder ok, LongAdder overLimit) {}
}
