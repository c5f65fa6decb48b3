package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.metric.Statistics;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CapacityTest extends EngineTest {

    @BeforeEach
    void smallLimits() {
        rebuild(settings -> settings.maxResources(10).maxOriginsPerResource(3).maxCallers(5));
    }

    private void flood(int names) {
        IntStream.range(0, names).forEach(i -> passed(1, "name" + i));
    }

    @Test
    void everyKindOfRuleHoldsPastTheLimitAndTheOverflowIsReportedOnce() {
        load(
                FlowRule.rate("exact", 2),
                FlowRule.rate("late.*", 3).setRegex(true),
                SystemRule.rate(4),
                DegradeRule.errorCount("*", 0).setMinRequestAmount(1));
        try (LogCapture log = new LogCapture()) {
            flood(1000);
            assertThat(log.messages()).singleElement().asString().contains("too many resources");
        }
        fail(1, "broken");

        assertThat(passed(9, "exact")).isEqualTo(2);
        assertThat(List.of(passed(9, "late1"), passed(9, "late2"))).containsExactly(3, 3);
        assertThat(passed(9, inbound("unruled"))).isEqualTo(4);
        flood(1000);
        assertThat(passed(1, "broken")).isZero();
        assertThat(passed(1, "late1")).isZero();
        assertThat(engine.statistics().resources()).hasSize(12).containsKeys("exact", Statistics.OVERFLOW);
    }

    @Test
    void idleResourcesMakeRoomButNotThoseThatStillHoldState() {
        load(FlowRule.rate("name[01]", 1, Duration.ofHours(1)).setRegex(true));
        flood(10);
        Entry open = hold("name2");
        advance(120_000);

        passed(1, "new");

        assertThat(engine.statistics().resources()).containsOnlyKeys("new", "name2");
        assertThat(passed(1, "name0")).isZero();
        open.exit();
    }

    @Test
    void aNameThatGetsItsOwnStatisticsLaterKeepsItsUsage() {
        load(FlowRule.rate("late.*", 1, Duration.ofHours(1)).setRegex(true));
        flood(10);
        assertThat(passed(1, "late")).isOne();
        advance(120_000);
        assertThat(passed(1, "late")).isZero();
        assertThat(engine.statistics().resources()).containsOnlyKeys("late");
    }

    @Test
    void furtherOriginsAreCountedTogetherAndStillLimitedApart() {
        load(FlowRule.rate("r", 1).forEachOtherOrigin());
        assertThat(IntStream.range(0, 100)
                        .map(i -> passed(2, from("app" + i, "r")))
                        .sum())
                .isEqualTo(100);
        assertThat(engine.statistics().origins("r")).containsOnlyKeys("app0", "app1", "app2", Statistics.OVERFLOW);
        assertThat(engine.statistics().resource("r").lastMinute().passed()).isEqualTo(100);

        advance(120_000);
        passed(1, from("newcomer", "r"));
        assertThat(engine.statistics().origins("r")).containsOnlyKeys("newcomer");
    }

    @Test
    void entrancesAreBoundedToo() {
        IntStream.range(0, 100).forEach(i -> passed(1, EntryRequest.of("r").context(Context.of("context" + i, ""))));
        assertThat(engine.statistics().entrances("r")).hasSize(7).containsKey(Statistics.OVERFLOW);
    }

    @Test
    void aHugeNameIsNotKeptButItsRulesApply() {
        load(FlowRule.rate(".*end", 1).setRegex(true));
        assertThat(passed(3, "x".repeat(5000) + "end")).isOne();
        assertThat(engine.statistics().resources()).containsOnlyKeys(Statistics.OVERFLOW);
    }

    @Test
    void aCallWhoseIdleStatisticsAreDroppedWhileItWaitsIsStillCounted() {
        load(FlowRule.rate("slow.*", 1, Duration.ofMinutes(5)).setRegex(true).queueing(Duration.ofMinutes(5)));
        passed(1, "slow");
        CompletableFuture<AsyncEntry> waiting = engine.admit(EntryRequest.of("slow"));
        advance(120_000);
        passed(1, "new");
        assertThat(engine.statistics().names()).containsOnly("new");

        advance(180_000);
        assertThat(waiting).isCompleted();
        assertThat(engine.statistics().resource("slow").inFlight()).isOne();
    }

    @Test
    void aCallThatRacesWithTheDroppingOfItsIdleStatisticsIsStillCounted() throws Exception {
        int rounds = 3000;
        CyclicBarrier turn = new CyclicBarrier(2, () -> advance(120_000));
        CyclicBarrier counted = new CyclicBarrier(2);
        AtomicInteger role = new AtomicInteger();

        int seen = race(2, () -> {
            boolean sweeper = role.getAndIncrement() == 0;
            int own = 0;
            for (int round = 0; round < rounds; round++) {
                turn.await();
                passed(1, sweeper ? "new" + round : "r");
                counted.await();
                own += sweeper
                        ? 0
                        : (int) engine.statistics().resource("r").lastMinute().completed();
            }
            return own;
        });

        assertThat(seen).isEqualTo(rounds);
    }
}
