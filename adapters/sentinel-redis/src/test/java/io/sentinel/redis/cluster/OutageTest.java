package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisURI;
import io.sentinel.EntryRequest;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutageTest extends FleetTest {

    private final AtomicReference<Throwable> trafficFault = new AtomicReference<>();

    /** Calls that go on through whatever the test does, and may meet nothing but refusals. */
    private void keepBusy(List<Instance> fleet) {
        AtomicBoolean going = new AtomicBoolean(true);
        Thread traffic = new Thread(() -> {
            for (int i = 0; going.get(); i++) {
                fleet.get(i % 2).passed(1, "busy" + i / 30);
                LockSupport.parkNanos(2_000_000);
            }
        });
        traffic.setUncaughtExceptionHandler((thread, fault) -> trafficFault.set(fault));
        traffic.start();
        closing((AutoCloseable) () -> {
            going.set(false);
            traffic.join();
            assertThat(trafficFault).hasNullValue();
        });
    }

    private static void assertEachEnforcesItsShareWithoutWaiting(List<Instance> fleet, String resource) {
        awaitAlone(fleet);
        for (Instance each : fleet) {
            assertThat(Stream.generate(() -> each.engine().admit(EntryRequest.of(resource)))
                            .limit(9)
                            .toList())
                    .allMatch(CompletableFuture::isDone)
                    .filteredOn(call -> !call.isCompletedExceptionally())
                    .hasSize(5);
        }
    }

    @Test
    void stoppedRestartedFlushedAndPaused() throws IOException {
        Redis redis = redis("save \"\"");
        List<Instance> fleet = fleet(2, redis.uri(), FleetTest::withinASecond, tenAnHourForEveryResource());
        keepBusy(fleet);

        redis.close();
        assertEachEnforcesItsShareWithoutWaiting(fleet, "stopped");
        redis.start();
        awaitSharing(fleet);
        assertShared(fleet, "restarted");

        redis.cli("flushall");
        redis.cli("script", "flush");
        assertShared(fleet, "flushed");

        redis.signal("STOP");
        assertThat(fleet.get(0).passed(1, "waits for the deadline")).isOne();
        assertEachEnforcesItsShareWithoutWaiting(fleet, "paused");
        redis.signal("CONT");
        awaitSharing(fleet);
        assertShared(fleet, "resumed");
    }

    @Test
    void downFromTheStartEachRuleFallsBackAsItSays() throws IOException {
        Redis redis = redis();
        redis.close();
        Instance alone = instance(
                "shop",
                redis.uri(),
                shared(FlowRule.rate("local", 4, HOUR)),
                FlowRule.rate("open", 4, HOUR)
                        .setClusterMode(true)
                        .setClusterConfig(new ClusterFlowConfig().setFallbackToLocalWhenFail(false)),
                ParamFlowRule.rate("hot", 4, HOUR)
                        .perArgument(0)
                        .setClusterMode(true)
                        .setClusterConfig(new ClusterFlowConfig().setThresholdType(0)));

        assertThat(List.of(
                        alone.passed(9, "local"),
                        alone.passed(9, "open"),
                        alone.passed(9, EntryRequest.of("hot").args("k"))))
                .containsExactly(4, 9, 4);
        redis.start();
        awaitSharing(List.of(alone));
    }

    @Test
    void placesInUseAreStatedAgainAfterAFlush() throws IOException {
        Redis redis = redis();
        List<Instance> fleet = pair(redis.uri(), shared(FlowRule.concurrency("r", 1)));
        fleet.get(0).engine().entry("r");
        redis.cli("flushall");
        eventually(() -> assertThat(redis.cli("keys", "*:r:*")).isNotEmpty());
        assertThat(fleet.get(1).passed(3, "r")).isZero();
    }

    @Test
    void aReplicaTakesOverThroughRedisSentinelWithTheUsage() throws IOException {
        Redis master = redis("repl-diskless-sync-delay 0");
        Redis replica = redis("replicaof 127.0.0.1 " + master.port);
        eventually(() -> assertThat(replica.cli("info", "replication")).contains("master_link_status:up"));
        // One watcher is no quorum of two, so neither a stall nor the outage fails over until the test allows it.
        Redis watcher = redis(
                "--sentinel",
                "sentinel monitor main 127.0.0.1 " + master.port + " 2",
                "sentinel down-after-milliseconds main 1000",
                "sentinel failover-timeout main 3000");
        eventually(() -> assertThat(watcher.cli("sentinel", "replicas", "main")).contains("master-link-status\nok"));
        List<Instance> fleet = fleet(
                2,
                RedisURI.create("redis-sentinel://127.0.0.1:" + watcher.port + "#main"),
                FleetTest::withinASecond,
                tenAnHourForEveryResource());
        keepBusy(fleet);
        assertThat(fleet.get(0).passed(7, "before")).isEqualTo(7);
        assertThat(fleet.get(0).passed(1, "marker")).isOne();
        eventually(() -> assertThat(replica.cli("keys", "*:marker:*")).isNotEmpty());

        master.close();
        assertEachEnforcesItsShareWithoutWaiting(fleet, "between");
        watcher.cli("sentinel", "set", "main", "quorum", "1");
        awaitSharing(fleet);

        assertThat(fleet.get(1).passed(9, "before")).isEqualTo(3);
        assertShared(fleet, "after");
        eventually(() -> assertThat(replica.cli("hget", replica.cli("keys", "*:between:*"), "held"))
                .isEqualTo("10"));
    }

    @Test
    void aClusterOfThreeIsFoundFromOneNodeAndSurvivesARestart() throws IOException {
        List<Redis> nodes = cluster();
        List<Instance> fleet = pair(nodes.get(0).uri(), tenAnHourForEveryResource());

        IntStream.range(0, 20).forEach(i -> assertShared(fleet, "r" + i));
        assertThat(nodes).allMatch(node -> node.cli("keys", "*:r*").contains("sentinel:v1"));

        keepBusy(fleet);
        nodes.get(1).close();
        nodes.get(1).start();
        AtomicInteger fresh = new AtomicInteger();
        eventually(() -> IntStream.range(0, 20).forEach(i -> assertShared(fleet, "again" + fresh.incrementAndGet())));
    }
}
