package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.it.servers.Link;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.Rule;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What instances admit while Redis is out of reach, and what becomes of it afterwards. */
class FallbackTest extends FleetTest {

    @Test
    void whatIsAdmittedInAnOutageIsChargedAndAKeyKnownToBeSpentStaysSpent() throws Exception {
        Redis redis = redis();
        Link network = closing(new Link(redis.port));
        Rule[] rules = {shared(FlowRule.rate("daily", 90, DAY)), perValue("keys", 9, DAY)};
        List<Instance> fleet = fleet(3, uri(network), FleetTest::withinASecond, rules);
        Instance a = fleet.get(0);
        Instance b = fleet.get(1);
        assertThat(a.passed(8, key("spent")) + b.passed(1, key("spent"))).isEqualTo(9);
        assertThat(a.passed(7, key("nearly")) + b.passed(1, key("nearly"))).isEqualTo(8);

        network.cut();
        awaitAlone(fleet);
        assertThat(fleet).map(each -> each.passed(99, key("during"))).containsOnly(3);
        assertThat(fleet).map(each -> each.passed(20, "daily")).containsOnly(20);
        assertThat(a.passed(99, "daily")).isEqualTo(10);
        // Redis runs on the real clock, and so does the time after which an idle counter is dropped.
        Thread.sleep(3300);
        assertThat(b.passed(9, key("spent"))).isZero();
        assertThat(b.passed(9, key("nearly"))).isOne();

        network.restore();
        Instance fresh = instance("shop", redis.uri(), Patience::forEveryRule, rules);
        eventually(() -> assertThat(List.of(
                        fresh.remaining(key("during")),
                        fresh.remaining(key("nearly")),
                        fresh.remaining(EntryRequest.of("daily"))))
                .containsExactly(0L, 0L, 20L));
        assertThat(fresh.passed(99, key("during"))).isZero();
        assertThat(fresh.passed(99, "daily")).isEqualTo(20);
    }

    @Test
    void aCallWhoseCommandRunsAfterALongPauseIsChargedOnceAndHeldPlacesStayHeld() throws IOException {
        Redis redis = redis();
        Rule[] rules = {shared(FlowRule.concurrency("places", 6)), perValue("keys", 9, DAY)};
        List<Instance> fleet = fleet(3, redis.uri(), FleetTest::withinASecond, rules);
        assertThat(fleet.get(0).passed(1, key("k"))).isOne();
        List<AsyncEntry> held = fleet.get(0).held(9, "places");
        assertThat(held).hasSize(6);
        eventually(() -> assertThat(
                        redis.cli("hvals", "sentinel:v1:shop:instances").lines())
                .anyMatch(notice -> notice.matches("0 \\d+ 6")));
        awaitHeartbeats(redis);

        redis.signal("STOP");
        assertThat(fleet.get(1).passed(1, key("k"))).isOne();
        assertThat(fleet).allMatch(each -> each.held(3, "places").isEmpty());
        redis.signal("CONT");

        held.forEach(AsyncEntry::exit);
        awaitSharing(fleet);
        eventually(() -> assertThat(fleet.get(1).remaining(key("k"))).isEqualTo(7));
        eventually(() -> assertThat(fleet.get(2).remaining(key("k"))).isEqualTo(7));
    }

    /** An instance sends a heartbeat only after it has read the reply to the last, so two show that it is up to date. */
    private static void awaitHeartbeats(Redis redis) {
        for (int round = 0; round < 2; round++) {
            List<String> before = leases(redis);
            eventually(() -> assertThat(leases(redis)).doesNotContainAnyElementsOf(before));
        }
    }

    private static List<String> leases(Redis redis) {
        return redis.cli("hvals", "sentinel:v1:shop:instances").lines().toList();
    }

    @Test
    void placesTakenInAnOutageAreStatedAfterIt() throws IOException {
        Redis redis = redis();
        Link network = closing(new Link(redis.port));
        Rule rule = shared(FlowRule.concurrency("places", 6));
        Instance cutOff = instance("shop", uri(network), store -> {}, rule);
        Instance other = instance("shop", redis.uri(), Patience::forEveryRule, rule);
        awaitSharing(List.of(cutOff, other));

        network.cut();
        awaitAlone(List.of(cutOff));
        assertThat(cutOff.held(9, "places")).hasSize(3);
        network.restore();

        eventually(() -> assertThat(redis.cli("keys", "*:places:*")).isNotEmpty());
        assertThat(other.held(9, "places")).hasSize(3);
    }

    @Test
    void aChargeComesBackOneWindowAfterItsCallAndNotOneAfterTheOutage() throws Exception {
        Redis redis = redis();
        Link network = closing(new Link(redis.port));
        Rule rule = shared(FlowRule.rate("r", 10, HOUR));
        Instance cutOff = instance("shop", uri(network), store -> {}, rule);
        Instance other = instance("shop", redis.uri(), Patience::forEveryRule, rule);
        awaitSharing(List.of(cutOff, other));
        network.cut();
        awaitAlone(List.of(cutOff));
        assertThat(cutOff.passed(4, "r")).isEqualTo(4);
        long admitted = System.nanoTime();
        Thread.sleep(1000);
        Duration age = Duration.ofNanos(System.nanoTime() - admitted);

        network.restore();

        eventually(() -> assertThat(other.remaining(EntryRequest.of("r"))).isEqualTo(6));
        assertThat(other.allowance(EntryRequest.of("r")).nextReturn()).isLessThan(HOUR.minus(age.dividedBy(2)));
    }

    @Test
    void instancesThatRestartWhileRedisIsDownRememberHowManyTheyAre() throws IOException {
        Redis redis = redis();
        LastGoodCopies copies = LastGoodCopies.in(temp, "shop");
        Consumer<RedisPermitStore.Builder> remembering = store -> store.lastGoodCopies(copies);
        Rule rule = shared(FlowRule.rate("r", 90, HOUR));
        List<Instance> before = List.of(
                instance("shop", redis.uri(), remembering, rule),
                instance("shop", redis.uri(), rule),
                instance("shop", redis.uri(), rule));
        eventually(() -> assertThat(copies.copy("instances", "shop").read()).contains("3"));
        redis.close();
        before.forEach(each -> each.store().close());

        assertThat(unstarted("shop", redis.uri(), remembering, rule).passed(99, "r"))
                .isEqualTo(30);
    }

    @Test
    void aRuleWithOneKeyIsNotChargedBehindAFloodOfValues() throws IOException {
        Redis redis = redis();
        Link network = closing(new Link(redis.port));
        List<String> plain = IntStream.range(0, 20).mapToObj(i -> "plain" + i).toList();
        Rule[] rules = Stream.<Rule>concat(
                        plain.stream().map(name -> shared(FlowRule.rate(name, 10, HOUR))),
                        Stream.of(perValue("keys", 9, DAY)))
                .toArray(Rule[]::new);
        Instance cutOff = instance("shop", uri(network), FleetTest::withinASecond, rules);
        awaitSharing(List.of(cutOff));
        network.cut();
        awaitAlone(List.of(cutOff));
        assertThat(plain).allMatch(name -> cutOff.passed(1, name) == 1);
        int values = 20_000;
        assertThat(IntStream.range(0, values)
                        .map(i -> cutOff.passed(1, key("v" + i)))
                        .sum())
                .isEqualTo(values);

        network.delayReplies(() -> 100);
        network.restore();

        eventually(() -> assertThat(redis.cli("keys", "*:plain*").lines()).hasSameSizeAs(plain));
        assertThat(Integer.parseInt(redis.cli("dbsize").strip())).isLessThan(values / 2);
    }

    @Test
    void aCallInAnOutageIsToldNoMoreIsLeftThanRedisLastSaid() throws IOException {
        Redis redis = redis();
        Link network = closing(new Link(redis.port));
        Rule rule = shared(FlowRule.rate("r", 20, HOUR));
        Instance cutOff = instance("shop", uri(network), FleetTest::withinASecond, rule);
        Instance other = instance("shop", redis.uri(), Patience::forEveryRule, rule);
        awaitSharing(List.of(cutOff, other));
        assertThat(other.passed(16, "r") + cutOff.passed(1, "r")).isEqualTo(17);

        network.cut();
        awaitAlone(List.of(cutOff));

        try (Entry entry = cutOff.engine().entry("r")) {
            assertThat(entry.allowance().orElseThrow().remaining()).isEqualTo(2);
        }
    }
}
