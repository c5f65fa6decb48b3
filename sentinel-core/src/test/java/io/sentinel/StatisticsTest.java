package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.metric.CallNode;
import io.sentinel.metric.Counts;
import io.sentinel.metric.RuleUse;
import io.sentinel.metric.Totals;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatisticsTest extends EngineTest {

    private static String render(CallNode node) {
        String children = node.children().stream().map(StatisticsTest::render).collect(Collectors.joining(" "));
        return node.name() + "=" + node.traffic().lastMinute().passed()
                + (children.isEmpty() ? "" : "(" + children + ")");
    }

    @Test
    void weightsCountInFullButTimeIsAveragedByCall() {
        Entry heavy = engine.asyncEntry(EntryRequest.of("r").count(5));
        Entry ignored = hold("r");
        hold("r");
        advance(30);
        heavy.end(Outcome.FAILURE);
        ignored.end(Outcome.IGNORED);
        assertThat(passed(1, "r")).isOne();
        advance(1000);

        Traffic traffic = engine.statistics().resource("r");
        assertThat(traffic.lastSecond()).isEqualTo(new Counts(8, 0, 6, 5, 0, 2, 30_000));
        assertThat(traffic.lastSecond().averageLatency()).isEqualTo(Duration.ofMillis(15));
        assertThat(traffic.inFlight()).isOne();
    }

    @Test
    void aCallThatLastsForDaysIsTimedRight() {
        Entry stream = hold("r");
        time.advance(Duration.ofDays(3));
        stream.exit();
        assertThat(engine.statistics().resource("r").lastMinute().averageLatency())
                .isEqualTo(Duration.ofDays(3));
    }

    @Test
    void historyHoldsTheLastMinuteByTheSecond() {
        for (int second = 1; second <= 200; second++) {
            passed(second, "r");
            advance(1000);
        }
        Map<Instant, Counts> history = engine.statistics().history("r");
        assertThat(history.values())
                .extracting(Counts::passed)
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(141, 200).boxed().toList());
        assertThat(history.keySet()).last().isEqualTo(Instant.parse("2030-01-01T00:03:19Z"));

        advance(60_000);
        assertThat(engine.statistics().resource("r")).isEqualTo(Traffic.NONE);
    }

    @Test
    void totalsOutliveTheHistoryAndTheCallersThatMadeThem() {
        load(FlowRule.rate("r", 2), AuthorityRule.deny("r", "stranger"));
        passed(5, from("gone", "r"));
        passed(1, from("stranger", "r"));
        advance(120_000);
        engine.asyncEntry(from("new", "r"));

        assertThat(engine.statistics().origins("r")).containsOnlyKeys("new");
        assertThat(engine.statistics().totals("r"))
                .isEqualTo(new Totals(
                        new Counts(3, 4, 2, 0, 0, 2, 0),
                        Map.of(BlockException.Kind.FLOW, 3L, BlockException.Kind.AUTHORITY, 1L),
                        0,
                        1));
    }

    @Test
    void eachRuleShowsItsUse() {
        ParamFlowRule keyed = ParamFlowRule.rate("r", 2, Duration.ofSeconds(1)).perArgument(0);
        FlowRule queue = FlowRule.rate("r", 10).queueing(Duration.ofSeconds(1));
        DegradeRule breaker = DegradeRule.errorCount("r", 1);
        load(keyed, queue, breaker);
        assertThat(Stream.of("a", "a", "b")
                        .map(key -> engine.admit(EntryRequest.of("r").args(key))))
                .noneMatch(CompletableFuture::isCompletedExceptionally);

        assertThat(engine.ruleUse("r"))
                .containsExactlyInAnyOrder(
                        new RuleUse.Keys(keyed, 2, 1),
                        new RuleUse.Permits(queue, 2),
                        new RuleUse.Breaker(breaker, "CLOSED"));
    }

    @Test
    void trafficIsSplitByOriginAndByEntrance() {
        passed(1, EntryRequest.of("db").context(Context.of("web", "/a", "x")));
        passed(2, EntryRequest.of("db").context(Context.of("web", "/b", "x")));
        passed(4, EntryRequest.of("db").context(Context.of("web", "/b", "y")));

        assertThat(engine.statistics().origins("db").values())
                .extracting(traffic -> traffic.lastMinute().passed())
                .containsExactly(3L, 4L);
        assertThat(engine.statistics().entrances("db").values())
                .extracting(traffic -> traffic.lastMinute().passed())
                .containsExactly(1L, 6L);
    }

    @Test
    void anIdleOuterResourceCountsACallWhoseInnerOneIsNew() {
        engine.entry(EntryRequest.of("service").and(EntryRequest.of("first"))).exit();
        advance(62_000);

        engine.entry(EntryRequest.of("service").and(EntryRequest.of("second"))).exit();

        assertThat(engine.statistics().resource("service").lastMinute().passed())
                .isEqualTo(1);
    }

    @Test
    void theCallTreeNestsResourcesAsTheyWereCalled() {
        for (String route : List.of("/a", "/b")) {
            try (Scope unused = Context.of("web", route, "").open()) {
                engine.call(route, () -> engine.call("service", () -> passed(2, "db") + engine.call(route, () -> 0)));
            }
        }
        passed(1, "job");
        assertThat(render(engine.statistics().callTree()))
                .isEqualTo(
                        "machine-root=5(sentinel_default_context=1(job=1) web=4(/a=2(service=1(db=2)) /b=2(service=1(db=2))))");
    }
}
