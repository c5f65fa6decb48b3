package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Allowance;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedLimitsTest extends FleetTest {

    private Redis redis;
    private Instance a;
    private Instance b;

    private void start(Rule... rules) throws IOException {
        redis = redis();
        List<Instance> fleet = pair(redis.uri(), rules);
        a = fleet.get(0);
        b = fleet.get(1);
    }

    private static EntryRequest from(String origin) {
        return EntryRequest.of("origins").context(Context.of("test", origin));
    }

    @Test
    void rateRulesAreSharedAsATotalOrForEachLiveInstance() throws IOException {
        start(
                shared(FlowRule.rate("total", 10, HOUR)),
                shared(FlowRule.rate("total", 50, HOUR)),
                FlowRule.rate("each", 10, HOUR)
                        .setClusterMode(true)
                        .setClusterConfig(new ClusterFlowConfig().setThresholdType(0)),
                shared(FlowRule.rate("origins", 3, Duration.ofDays(1)).forEachOtherOrigin()),
                shared(FlowRule.rate("weights", 10, HOUR)),
                shared(FlowRule.rate("half", 0.5, HOUR)));

        assertShared(List.of(a, b), "total");
        assertThat(List.of(a.passed(15, "each"), b.passed(15, "each"))).containsExactly(15, 5);
        assertThat(List.of(a.passed(2, from("x")), b.passed(9, from("x")), b.passed(9, from("y"))))
                .containsExactly(2, 1, 3);
        assertThat(List.of(a.passed(9, EntryRequest.of("weights").count(4)), b.passed(9, "weights")))
                .containsExactly(2, 2);
        assertThat(a.passed(2, "half")).isOne();
        assertThat(catchThrowableOfType(FlowException.class, () -> b.engine().entry("half"))
                        .getRetryAfter()
                        .orElseThrow())
                .isBetween(Duration.ofMinutes(119), Duration.ofHours(2));
    }

    @Test
    void permitsComeBackOneWindowLaterAndNeverSooner() throws IOException {
        start(shared(FlowRule.rate("r", 5)));
        long start = System.nanoTime();
        AtomicInteger passed = new AtomicInteger();
        eventually(() -> assertThat(passed.addAndGet(a.passed(3, "r") + b.passed(3, "r")))
                .isGreaterThan(10));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(1990));
    }

    @Test
    void hotParameterAndGatewayRulesMeanWhatTheyDoLocallyAndTheirKeysExpireAndHideTheirValues() throws IOException {
        start(
                ParamFlowRule.rate("r", 10, Duration.ofDays(1))
                        .perArgument(0)
                        .except("vip", 12)
                        .setBurstCount(1)
                        .setClusterMode(true)
                        .setClusterConfig(ClusterFlowConfig.total()),
                new GatewayFlowRule("route")
                        .setCount(10)
                        .setIntervalSec(3600)
                        .setClusterMode(true)
                        .setClusterConfig(ClusterFlowConfig.total()));

        assertThat(Stream.of("s3cret", "vip", 7, 7L)
                        .map(key -> a.passed(8, EntryRequest.of("r").args(key))
                                + b.passed(8, EntryRequest.of("r").args(key))))
                .containsExactly(11, 13, 11, 11);
        assertShared(List.of(a, b), "route");
        eventually(() -> assertThat(redis.cli("keys", "*:keys").lines()).hasSize(2));
        assertThat(redis.cli("keys", "*").lines()).hasSize(8).allSatisfy(key -> {
            assertThat(key).startsWith("sentinel:v1:shop:").doesNotContain("s3cret");
            assertThat(Long.parseLong(redis.cli("pttl", key)))
                    .isBetween(1L, Duration.ofHours(29).toMillis());
        });
    }

    @Test
    void aCallThatMayOverdrawIsAdmittedWhileAnythingIsLeftAndChargedWhole() throws IOException {
        start(shared(FlowRule.rate("window", 1000, HOUR)), perValue("keys", 1000, HOUR));

        for (Supplier<EntryRequest> request :
                List.<Supplier<EntryRequest>>of(() -> EntryRequest.of("window"), () -> key("k"))) {
            assertThat(b.remaining(request.get())).isEqualTo(1000);
            assertThat(a.passed(3, request.get().count(400))).isEqualTo(2);
            eventually(() -> assertThat(b.remaining(request.get())).isEqualTo(200));
            assertThat(a.passed(3, request.get().count(400).mayOverdraw())).isOne();
            assertThat(b.remaining(request.get())).isZero();
            assertThat(b.passed(3, request.get().count(400).mayOverdraw())).isZero();
        }
        assertThat(a.passed(3, key("heavy").count(5000).mayOverdraw())).isOne();
        assertThat(redis.cli("hget", redis.cli("keys", "*:window:*"), "held")).isEqualTo("1200");
    }

    @Test
    void aRefusedCollectionGivesBackItsOtherElements() throws IOException {
        start(ParamFlowRule.rate("r", 1, HOUR)
                .perArgument(0)
                .setClusterMode(true)
                .setClusterConfig(ClusterFlowConfig.total()));
        assertThat(a.passed(1, EntryRequest.of("r").args("spent"))).isOne();
        assertThat(a.passed(1, EntryRequest.of("r").args(List.of("fresh", "spent"))))
                .isZero();
        eventually(() ->
                assertThat(b.passed(1, EntryRequest.of("r").args("fresh"))).isOne());
    }

    @Test
    void namespacesAreApartAndANewThresholdKeepsTheUsage() throws IOException {
        start(shared(FlowRule.rate("r", 10, HOUR)));
        assertShared(List.of(a, b), "r");
        assertThat(instance("other", redis.uri(), shared(FlowRule.rate("r", 10, HOUR)))
                        .passed(15, "r"))
                .isEqualTo(10);
        b.engine().rules().load(shared(FlowRule.rate("r", 13, HOUR)));
        assertThat(b.engine().entry("r").allowance()).map(Allowance::remaining).contains(2L);
        assertThat(b.passed(9, "r")).isEqualTo(2);
    }

    @Test
    void aHighLimitIsLeasedInBatchesLosesNoPermitAndItsOverloadSparesRedis() throws Exception {
        start(shared(FlowRule.rate("r", 100_000, HOUR)));
        AtomicInteger passed = new AtomicInteger(a.passed(30_000, "r"));
        CompletableFuture<Integer> other = CompletableFuture.supplyAsync(() -> a.passed(200_000, "r"));
        passed.addAndGet(b.passed(200_000, "r") + other.get());
        assertThat(redis.scriptCalls()).isLessThan(4300);

        eventually(() -> assertThat(passed.addAndGet(b.passed(2000, "r"))).isEqualTo(100_000));
        assertThat(a.passed(100, "r")).isZero();
    }

    @Test
    void whatAnInstanceLeasedAndDidNotUseGoesBack() throws IOException {
        start(shared(FlowRule.rate("r", 20_000, HOUR)));
        AtomicInteger passed = new AtomicInteger(a.passed(5000, "r"));
        eventually(() -> assertThat(passed.addAndGet(b.passed(20_000, "r"))).isEqualTo(20_000));
    }

    @Test
    void concurrencyIsExactAcrossInstancesAndThreads() throws Exception {
        start(shared(FlowRule.concurrency("r", 3)));
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Thread> threads = IntStream.range(0, 8)
                .mapToObj(i -> new Thread(() -> {
                    for (int call = 0; call < 300; call++) {
                        try (Entry unused = (i % 2 == 0 ? a : b).engine().entry("r")) {
                            most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                            LockSupport.parkNanos(500_000);
                            inside.decrementAndGet();
                        } catch (BlockException refused) {
                            LockSupport.parkNanos(500_000);
                        }
                    }
                }))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(most).hasValueBetween(1, 3);
        eventually(() -> assertThat(redis.cli("keys", "*:r:*")).isEmpty());
        assertThat(a.held(2, "r")).hasSize(2);
        assertThat(b.held(2, "r")).hasSize(1);
    }

    @Test
    void aLiveInstanceKeepsItsPlacesAndAKilledOnesComeBack() throws Exception {
        start(shared(FlowRule.concurrency("r", 3)));
        a.engine().entry("r");
        Process doomed = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        "" + redis.port)
                .redirectErrorStream(true)
                .start();
        closing((AutoCloseable) doomed::destroyForcibly);
        assertThat(doomed.inputReader(StandardCharsets.UTF_8)
                        .lines()
                        .filter("holding"::equals)
                        .findFirst())
                .isPresent();
        assertThat(b.passed(3, "r")).isZero();

        doomed.destroyForcibly().waitFor();

        AtomicInteger held = new AtomicInteger();
        eventually(() -> assertThat(held.addAndGet(b.engine()
                        .admit(EntryRequest.of("r"))
                        .handle((entry, refused) -> entry == null ? 0 : 1)
                        .join()))
                .isEqualTo(2));
        assertThat(b.passed(3, "r")).isZero();
        awaitSharing(List.of(a, b));
    }

    static final class Holder extends FleetTest {
        public static void main(String[] args) throws IOException {
            Instance instance = new Holder()
                    .instance(
                            "shop",
                            io.lettuce.core.RedisURI.create("127.0.0.1", Integer.parseInt(args[0])),
                            shared(FlowRule.concurrency("r", 3)));
            eventually(() -> assertThat(instance.store().isSharing()).isTrue());
            instance.engine().entry("r");
            instance.engine().entry("r");
            System.out.println("holding");
            System.exit(System.in.read());
        }
    }
}
