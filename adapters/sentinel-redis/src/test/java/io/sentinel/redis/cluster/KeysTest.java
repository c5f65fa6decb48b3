package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is in Redis: how much, and in which format. */
class KeysTest extends FleetTest {

    private static void withRoomFor200(RedisPermitStore.Builder store) {
        Patience.forEveryRule(store.maxKeysPerRule(200));
    }

    private static long keys(Redis redis, String pattern) {
        return redis.cli("keys", "sentinel:v1:shop:" + pattern)
                .lines()
                .filter(key -> !key.endsWith(":keys"))
                .count();
    }

    @Test
    void madeUpValuesStopAtTheBoundOfTheirRuleAndLimitsStillHold() throws IOException {
        List<String> log = warnings();
        Redis redis = redis();
        List<Instance> fleet = fleet(
                2,
                redis.uri(),
                KeysTest::withRoomFor200,
                perValue("keys", 10, DAY),
                perValue("other", 10, DAY),
                shared(FlowRule.rate("/files/.*", 10, DAY)).setRegex(true));
        Instance a = fleet.get(0);
        Instance b = fleet.get(1);
        assertThat(a.passed(8, key("genuine"))).isEqualTo(8);

        for (int i = 0; i < 300; i++) {
            assertThat(fleet.get(i % 2).passed(1, key("made-up" + i))).isOne();
            assertThat(fleet.get(i % 2).passed(1, "/files/" + i)).isOne();
        }

        assertThat(List.of(keys(redis, "keys:*"), keys(redis, "/files/*")))
                .allSatisfy(keys -> assertThat(keys).isBetween(200L, 204L));
        assertThat(b.passed(9, key("genuine"))).isEqualTo(2);
        assertThat(List.of(a.passed(9, key("late")), b.passed(9, key("late")))).containsExactly(5, 5);
        assertThat(a.passed(19, EntryRequest.of("other").args("late"))).isEqualTo(10);
        assertThat(log).anyMatch(line -> line.contains("of keys has reached its bound of 200 keys"));
    }

    @Test
    void keysThatExpireMakeRoom() throws IOException {
        Redis redis = redis();
        Instance only =
                instance("shop", redis.uri(), KeysTest::withRoomFor200, perValue("keys", 1, Duration.ofSeconds(1)));
        awaitSharing(List.of(only));
        only.passedAtOnce(IntStream.range(0, 300).mapToObj(i -> key("early" + i)));
        eventually(() -> assertThat(redis.cli("keys", "*:keys:*")).isEmpty());

        AtomicInteger next = new AtomicInteger();
        eventually(() -> {
            only.passedAtOnce(IntStream.range(0, 50).mapToObj(i -> key("later" + next.incrementAndGet())));
            assertThat(keys(redis, "keys:*")).isGreaterThan(20);
        });
    }

    @Test
    void aQuotaSpentUnderTheFirstReleaseIsStillSpent() throws IOException {
        Redis redis = redis();
        Instance upgraded = instance(
                "shop",
                redis.uri(),
                Patience::forEveryRule,
                shared(FlowRule.rate("GET:/orders", 5, DAY)),
                shared(FlowRule.rate("origins", 5, DAY).forEachOtherOrigin()),
                perValue("users", 5, DAY),
                new GatewayFlowRule("route").setCount(5).setIntervalSec(86_400).setClusterMode(true),
                shared(FlowRule.concurrency("reports", 5)));
        awaitSharing(List.of(upgraded));
        restore(redis, "keys-0.1.0.txt");

        assertThat(upgraded.held(9, "reports")).hasSize(2);
        assertThat(Stream.of(
                        EntryRequest.of("GET:/orders"),
                        EntryRequest.of("origins").context(Context.of("test", "billing")),
                        EntryRequest.of("users").args("alice"),
                        EntryRequest.of("users").args(7L),
                        EntryRequest.of("users").args("x".repeat(200)),
                        EntryRequest.of("route")))
                .map(request -> upgraded.passed(9, request))
                .containsOnly(2);
        eventually(() -> assertThat(upgraded.store().instances()).isEqualTo(2));
    }

    /** Moves the times up to now, and makes leases last a minute longer so that they outlive the test. */
    private static void restore(Redis redis, String capture) throws IOException {
        List<String> lines = Files.readString(Path.of("src/test/resources", capture))
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
        long shiftMicros = System.currentTimeMillis() * 1000 - Long.parseLong(lines.get(0));
        for (String line : lines.subList(1, lines.size())) {
            String moved = Pattern.compile("\\d{16}(?=\\||$)|(?<= )\\d{13}")
                    .matcher(line.substring(line.indexOf('|')))
                    .replaceAll(time -> Long.toString(Long.parseLong(time.group())
                            + (time.group().length() == 16 ? shiftMicros : shiftMicros / 1000 + 60_000)));
            redis.cli(("hset|" + line.substring(0, line.indexOf('|')) + moved).split("\\|"));
        }
    }

    @Test
    void aRedisThatEvictsIsNamedAtStartUp() throws IOException {
        List<String> log = warnings();
        awaitSharing(List.of(instance("shop", redis("maxmemory 50mb").uri())));
        awaitSharing(
                List.of(instance("shop", redis("maxmemory-policy allkeys-lru").uri())));
        awaitSharing(List.of(instance(
                "shop", redis("maxmemory 50mb", "maxmemory-policy volatile-lru").uri())));

        assertThat(log)
                .filteredOn(line -> line.contains("evicts"))
                .singleElement()
                .asString()
                .contains("volatile-lru");
    }
}
