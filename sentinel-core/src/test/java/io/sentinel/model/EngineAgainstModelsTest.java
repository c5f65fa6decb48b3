package io.sentinel.model;

import static io.sentinel.model.Model.MS;
import static io.sentinel.model.Model.REFUSED;
import static io.sentinel.model.Model.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.metric.Totals;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Outcome;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * The engine and the naive {@link Model}s get the same random arrivals, weights, idle gaps, reloads, exits in any order
 * and jumps of the wall clock, and must make the same decision with the same wait on every call.
 */
class EngineAgainstModelsTest {

    @Property(seed = "1")
    void rate(@ForAll long seed) {
        new Run(seed).rate().check();
    }

    @Property(seed = "2")
    void concurrency(@ForAll long seed) {
        new Run(seed).concurrency().check();
    }

    @Property(seed = "3")
    void queueing(@ForAll long seed) {
        new Run(seed).queueing().check();
    }

    @Property(seed = "4")
    void hotParameter(@ForAll long seed) {
        new Run(seed).hotParameter().check();
    }

    @Property(seed = "5")
    void breaker(@ForAll long seed) {
        new Run(seed).breaker(0).check();
    }

    @Property(seed = "6")
    void warmUp(@ForAll long seed) {
        new Run(seed).warmUp().check();
    }

    @Property(seed = "7")
    void severalRulesAtOnce(@ForAll long seed) {
        new Run(seed).hotParameter().rate().concurrency().breaker(1).queueing().check();
    }

    private static final class Run {

        private final Random random;
        private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH.plusNanos(Model.START));
        private final Sentinel engine =
                Sentinel.builder().timeSource(time).extensionsFrom(null).build();
        private final List<Model<?>> models = new ArrayList<>();
        private final List<Runnable> newThresholds = new ArrayList<>();
        private final List<Map.Entry<Model.Visit, Entry>> open = new ArrayList<>();
        private boolean weighted = true;
        private long passed;
        private long refused;

        Run(long seed) {
            random = new Random(seed);
        }

        private <R extends Rule> Run with(Model<R> model, R rule, Consumer<R> newThreshold) {
            model.rule = rule;
            models.add(model);
            newThresholds.add(() -> newThreshold.accept(rule));
            return this;
        }

        Run rate() {
            FlowRule rule = FlowRule.rate("r", 0)
                    .setIntervalSec(1 + random.nextInt(3))
                    .setLimitApp(random.nextBoolean() ? "other" : "default");
            return with(new Model.Rate(), rule, next -> next.setCount(1 + random.nextInt(40)));
        }

        Run concurrency() {
            return with(
                    new Model.Concurrency(),
                    FlowRule.concurrency("r", 0),
                    next -> next.setCount(1 + random.nextInt(8)));
        }

        Run queueing() {
            return with(
                    new Model.Queueing(),
                    FlowRule.rate("r", 0).queueing(Duration.ofMillis(1 + random.nextInt(500))),
                    next -> next.setCount(0.3 + random.nextDouble(60)));
        }

        /** The threshold stays: an idle key is forgotten, which only a lowered one could show. */
        Run hotParameter() {
            ParamFlowRule rule = ParamFlowRule.rate(
                            "r", 1 + random.nextInt(8), Duration.ofSeconds(1 + random.nextInt(2)))
                    .perArgument(0)
                    .setBurstCount(random.nextInt(4));
            return with(new Model.HotParameter(), rule, next -> next.setId(random.nextLong()));
        }

        /** Grades from 1 leave out slow calls, which behind a queue may be noticed a little late. */
        Run breaker(int lowestGrade) {
            DegradeRule rule = new DegradeRule("r")
                    .setGrade(random.nextInt(lowestGrade, 3))
                    .setStatIntervalMs(250 << random.nextInt(4))
                    .setMinRequestAmount(1 + random.nextInt(5));
            return with(
                    new Model.Breaker(),
                    rule,
                    next -> next.setTimeWindow(1 + random.nextInt(2))
                            .setSlowRatioThreshold(random.nextInt(11) / 10.0)
                            .setCount(
                                    switch (next.grade()) {
                                        case SLOW_RATIO -> random.nextInt(150);
                                        case ERROR_RATIO -> random.nextInt(11) / 10.0;
                                        case ERROR_COUNT -> random.nextInt(6);
                                    }));
        }

        /** The threshold stays, as the formula does not say what a new one does. */
        Run warmUp() {
            weighted = false;
            FlowRule rule =
                    FlowRule.rate("r", 3 + random.nextInt(60)).warmingUp(Duration.ofSeconds(1 + random.nextInt(4)));
            return with(new Model.WarmUp(), rule, next -> next.setId(random.nextLong()));
        }

        void check() {
            try (engine) {
                reload();
                for (int step = 0; step < 1000; step++) {
                    int kind = random.nextInt(1000);
                    if (kind < 4) {
                        reload();
                    } else if (kind < 8) {
                        time.advance(Duration.ofNanos(random.nextLong(8 * SECOND)));
                    } else if (kind < 12) {
                        time.setWallClock(Instant.ofEpochSecond(random.nextInt(Integer.MAX_VALUE)));
                    } else if (kind < 300) {
                        time.advance(Duration.ofNanos(random.nextLong(50 * MS)));
                    } else if (kind < 600 && !open.isEmpty()) {
                        endOne();
                    } else {
                        arrive();
                    }
                }
                Totals totals = engine.statistics().totals("r");
                assertThat(List.of(totals.counts().passed(), totals.counts().refused()))
                        .containsExactly(passed, refused);
                assertThat(totals.inFlight()).isEqualTo(open.size());
            }
        }

        private void reload() {
            newThresholds.forEach(Runnable::run);
            models.forEach(Model::reloaded);
            engine.rules().load(models.stream().map(model -> model.rule).toArray(Rule[]::new));
        }

        private void arrive() {
            Model.Visit visit = new Model.Visit();
            visit.arrival = time.nanoTime();
            visit.count = weighted && random.nextInt(6) == 0 ? 1 + random.nextInt(4) : 1;
            visit.origin = "origin" + random.nextInt(3);
            visit.key = "key" + random.nextInt(4);
            long wait = 0;
            for (int i = 0; i < models.size() && wait != REFUSED; i++) {
                long own = models.get(i).decide(visit);
                wait = own == REFUSED ? REFUSED : Math.max(wait, own);
            }

            CompletableFuture<AsyncEntry> call = engine.admit(
                    EntryRequest.of("r").count(visit.count).args(visit.key).context(Context.of("test", visit.origin)));

            assertThat(call.isCompletedExceptionally())
                    .as("refused at %d", visit.arrival)
                    .isEqualTo(wait == REFUSED);
            if (wait == REFUSED) {
                refused += visit.count;
                return;
            }
            visit.admitted = visit.arrival + wait;
            models.forEach(model -> model.take(visit));
            assertThat(call.isDone()).isEqualTo(wait == 0);
            var unused = call.thenAccept(entry -> {
                // An exception here would be lost, so a wrong wait shows in the totals.
                passed += time.nanoTime() == visit.admitted ? visit.count : -1_000_000;
                open.add(Map.entry(visit, entry));
            });
        }

        private void endOne() {
            Map.Entry<Model.Visit, Entry> call = open.remove(random.nextInt(open.size()));
            Outcome outcome = random.nextInt(10) < 6
                    ? Outcome.SUCCESS
                    : random.nextInt(4) == 0 && models.stream().allMatch(model -> model.mayCancel(call.getKey()))
                            ? Outcome.IGNORED
                            : Outcome.FAILURE;
            call.getValue().end(outcome);
            models.forEach(model -> model.end(call.getKey(), outcome, time.nanoTime()));
        }
    }
}
