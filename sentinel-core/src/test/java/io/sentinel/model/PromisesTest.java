package io.sentinel.model;

import static io.sentinel.model.Promise.Kind.ALLOW_LIST;
import static io.sentinel.model.Promise.Kind.BREAKER;
import static io.sentinel.model.Promise.Kind.BUCKET;
import static io.sentinel.model.Promise.Kind.CONCURRENCY;
import static io.sentinel.model.Promise.Kind.QUEUE;
import static io.sentinel.model.Promise.Kind.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.Unreadable;
import io.sentinel.block.BlockException;
import io.sentinel.metric.RuleUse;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Everything at once: all kinds of rule in three tiers, tiny capacities, reloads, weights, cancellations, calls that
 * hang, and callbacks that throw. Where the models check each decision, this checks the promises themselves.
 */
class PromisesTest {

    @Property(seed = "8", tries = 150)
    void nothingIsOverALimitOrRefusedWithoutARuleAndEverythingComesBack(@ForAll long seed) {
        Logger log = Logger.getLogger("io.sentinel");
        Level before = log.getLevel();
        log.setLevel(Level.OFF);
        try {
            new Run(seed).check();
        } finally {
            log.setLevel(before);
        }
    }

    private static List<Promise> promises() {
        Duration second = Duration.ofSeconds(1);
        return List.of(
                new Promise(RATE, 1, false, n -> FlowRule.rate("a", n), on("a", visit -> "")),
                new Promise(
                        RATE,
                        5,
                        false,
                        n -> FlowRule.rate("a", n, Duration.ofSeconds(5)).forOrigin("o0"),
                        on("a", visit -> visit.origin.equals("o0") ? "" : null)),
                new Promise(CONCURRENCY, 0, false, n -> FlowRule.concurrency("a", n), on("a", visit -> "")),
                new Promise(
                        RATE,
                        20,
                        true,
                        n -> FlowRule.rate("b", n, Duration.ofSeconds(20)).forEachOtherOrigin(),
                        on("b", visit -> visit.origin)),
                new Promise(RATE, 1, false, n -> FlowRule.rate("b", n).warmingUp(second), on("b", visit -> "")),
                new Promise(
                        BUCKET,
                        86_400,
                        true,
                        n -> ParamFlowRule.rate("c", n, Duration.ofDays(1)).perArgument(0),
                        on("c", visit -> visit.key)),
                new Promise(
                        BUCKET,
                        2,
                        true,
                        n -> new GatewayFlowRule("c").setCount(n).setIntervalSec(2),
                        on("c", visit -> "")),
                new Promise(
                        QUEUE,
                        1,
                        false,
                        n -> FlowRule.rate("d", n).queueing(Duration.ofSeconds(3)),
                        on("d", visit -> "")),
                new Promise(
                        CONCURRENCY,
                        0,
                        false,
                        n -> ParamFlowRule.concurrency("[de]", n).perArgument(0).setRegex(true),
                        on("[de]", visit -> visit.resource + visit.key)),
                new Promise(
                        QUEUE,
                        10,
                        true,
                        n -> ParamFlowRule.rate("e", n, Duration.ofSeconds(10))
                                .perArgument(0)
                                .queueing(Duration.ofSeconds(2)),
                        on("e", visit -> visit.key)),
                new Promise(
                        RATE,
                        30,
                        true,
                        n -> FlowRule.rate("n.*", n, Duration.ofSeconds(30)).setRegex(true),
                        on("n.*", visit -> visit.resource)),
                new Promise(
                        BUCKET,
                        86_400,
                        true,
                        n -> ParamFlowRule.rate("n.*", n, Duration.ofDays(1))
                                .perArgument(0)
                                .setRegex(true),
                        on("n.*", visit -> visit.resource + visit.key)),
                new Promise(
                        ALLOW_LIST,
                        0,
                        false,
                        n -> AuthorityRule.allow("n1.*", "o0", "o1", "o" + n).setRegex(true),
                        on("n1.*", visit -> "")),
                new Promise(RATE, 1, false, n -> SystemRule.rate(n), visit -> visit.inbound ? "" : null),
                new Promise(CONCURRENCY, 0, false, n -> SystemRule.concurrency(n), visit -> visit.inbound ? "" : null),
                new Promise(
                        BREAKER,
                        0,
                        true,
                        n -> DegradeRule.errorRatio("*", n / 20.0)
                                .measuredOver(second, 2)
                                .openFor(second)
                                .setProbes(1 + n % 3),
                        visit -> visit.resource),
                new Promise(
                        BREAKER,
                        0,
                        false,
                        n -> DegradeRule.slowCalls("d", Duration.ofMillis(100L * n), 0.5)
                                .measuredOver(second, 2)
                                .openFor(second),
                        on("d", visit -> "")),
                new Promise(
                        BREAKER,
                        0,
                        true,
                        n -> DegradeRule.errorCount("a", n % 3)
                                .setLimitApp("other")
                                .measuredOver(second, 1)
                                .openFor(second),
                        on("a", visit -> visit.origin)));
    }

    private static Function<Promise.Visit, String> on(String resources, Function<Promise.Visit, String> counter) {
        Predicate<String> covered = Pattern.compile(resources).asMatchPredicate();
        return visit -> covered.test(visit.resource) ? counter.apply(visit) : null;
    }

    private static final class Run {
        private static final List<String> RESOURCES = Stream.concat(
                        Stream.of("a", "b", "c", "d", "e"),
                        IntStream.range(0, 30).mapToObj(i -> "n" + i))
                .toList();
        private static final int ORIGINS = 12;

        private final Random random;
        private final boolean memoryIsShort;
        private final ManualTimeSource time = new ManualTimeSource();
        private final Sentinel engine;
        private final List<Promise> promises = promises();
        private final List<Map.Entry<Promise.Visit, CompletableFuture<AsyncEntry>>> calls = new ArrayList<>();
        private final List<Promise.Visit> justStarted = new ArrayList<>();
        private final List<Entry> hung = new ArrayList<>();
        private int customPermitsOut;
        private int admitted;

        Run(long seed) {
            random = new Random(seed);
            memoryIsShort = random.nextBoolean();
            engine = Sentinel.builder()
                    .timeSource(time)
                    .extensionsFrom(null)
                    .maxResources(3)
                    .maxOriginsPerResource(2)
                    .maxCallers(4)
                    .keyMemoryBytes(memoryIsShort ? 4096 << random.nextInt(3) : 1 << 22)
                    .build();
        }

        void check() {
            try (engine) {
                addCallbacksThatThrow();
                Stream.of(RuleOwner.Tier.values()).forEach(tier -> reload(tier, 2));
                for (int step = 0; step < 2000; step++) {
                    step(random.nextInt(1000));
                    justStarted.forEach(visit -> promises.forEach(promise -> promise.started(visit)));
                    justStarted.clear();
                }
                assertThat(admitted).isGreaterThan(20);
                while (!calls.isEmpty()) {
                    endOne();
                }
                assertThatEveryPlaceButThoseOfHungCallsIsFree();
                assertThatHealedBreakersClose();

                hung.forEach(Entry::exit);
                assertThat(customPermitsOut).isZero();
                assertThat(engine.statistics().resources().values())
                        .extracting(Traffic::inFlight)
                        .containsOnly(0L);
            }
        }

        private void step(int kind) {
            if (kind < 8) {
                reload(List.of(RuleOwner.Tier.values()).get(random.nextInt(3)), 6);
            } else if (kind < 10) {
                time.advance(Duration.ofSeconds(random.nextInt(80)));
            } else if (kind < 200) {
                time.advance(Duration.ofNanos(random.nextLong(100_000_000)));
            } else if (kind < 550 && !calls.isEmpty()) {
                endOne();
            } else {
                arrive();
            }
        }

        private void addCallbacksThatThrow() {
            engine.extensions().addListener(new SentinelListener() {
                @Override
                public void onRefusal(Call call, BlockException refusal) {
                    misbehave();
                }

                @Override
                public void onBreakerTransition(BreakerTransition transition) {
                    misbehave();
                }

                @Override
                public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
                    misbehave();
                }
            });
            engine.extensions().addMetricSink(second -> misbehave());
            engine.extensions().addPriorityResolver(call -> {
                misbehave();
                return null;
            });
            engine.extensions().addGuard(call -> {
                misbehave();
                customPermitsOut++;
                return new Permit() {
                    @Override
                    public void cancel(Call cancelled) {
                        customPermitsOut--;
                        misbehave();
                    }

                    @Override
                    public void complete(Call ended, Outcome outcome, long endNanos) {
                        cancel(ended);
                    }
                };
            });
        }

        private void misbehave() {
            switch (random.nextInt(12)) {
                case 0 -> throw new Unreadable();
                case 1 -> throw new StackOverflowError();
                case 2 -> throw new NoClassDefFoundError();
                default -> {}
            }
        }

        /** Changes one in {@code oneIn} of the tier's rules. A shadow rule that would refuse everything comes along. */
        private void reload(RuleOwner.Tier tier, int oneIn) {
            List<Rule> rules = new ArrayList<>(
                    List.of(FlowRule.rate(".*", 0).setRegex(true).setShadow(true)));
            for (Promise promise : promises) {
                Integer changed = random.nextInt(3) == 0 ? null : 1 + random.nextInt(12);
                promise.set(tier, random.nextInt(oneIn) == 0 ? changed : promise.countIn(tier))
                        .forEach(rules::add);
            }
            engine.rules().load(new RuleOwner(tier.name(), tier), rules);
        }

        private void arrive() {
            Promise.Visit visit = new Promise.Visit();
            visit.resource = RESOURCES.get(random.nextInt(random.nextBoolean() ? 5 : RESOURCES.size()));
            visit.origin = "o" + random.nextInt(random.nextBoolean() ? 2 : ORIGINS);
            visit.key = "k" + random.nextInt(random.nextBoolean() ? 2 : 40);
            visit.weight = random.nextInt(5) == 0 ? 1 + random.nextInt(6) : 1;
            visit.inbound = random.nextInt(4) == 0;
            visit.arrival = time.nanoTime();

            CompletableFuture<AsyncEntry> call = engine.admit(EntryRequest.of(visit.resource)
                    .count(visit.weight)
                    .args(visit.key)
                    .type(visit.inbound ? EntryType.IN : EntryType.OUT)
                    .context(Context.of("test", visit.origin)));
            if (call.isCompletedExceptionally()) {
                BlockException refusal =
                        (BlockException) call.handle((entry, thrown) -> thrown).join();
                assertThat(promises)
                        .as("a reason for %s by %s at %d", refusal, refusal.getRule(), visit.arrival)
                        .anyMatch(promise -> promise.explains(visit, refusal, memoryIsShort));
                return;
            }
            admitted++;
            promises.forEach(promise -> promise.admitted(visit));
            calls.add(Map.entry(visit, call));
            var unused = call.thenAccept(entry -> {
                visit.started = time.nanoTime();
                justStarted.add(visit);
                entry.whenTerminate((context, ended) -> misbehave());
            });
        }

        private void endOne() {
            Map.Entry<Promise.Visit, CompletableFuture<AsyncEntry>> call = calls.remove(random.nextInt(calls.size()));
            Promise.Visit visit = call.getKey();
            if (call.getValue().cancel(false)) {
                promises.forEach(promise -> promise.cancelled(visit));
                return;
            }
            Entry entry = call.getValue().join();
            int how = random.nextInt(100);
            if (how < 2) {
                hung.add(entry);
                return;
            }
            visit.ended = true;
            entry.setError(how < 15 ? new Unreadable() : how < 25 ? new IllegalStateException() : null);
            entry.end(how >= 85 ? Outcome.IGNORED : Outcome.SUCCESS);
        }

        private void assertThatEveryPlaceButThoseOfHungCallsIsFree() {
            long inFlight = promises.stream()
                    .filter(promise -> promise.kind == CONCURRENCY)
                    .findFirst()
                    .orElseThrow()
                    .open();
            assertThat(engine.ruleUse("a"))
                    .filteredOn(
                            use -> use.rule() instanceof FlowRule flow && flow.grade() == FlowRule.Grade.CONCURRENCY)
                    .allSatisfy(
                            use -> assertThat(((RuleUse.Permits) use).used()).isEqualTo(inFlight));
            assertThat(customPermitsOut).isLessThanOrEqualTo(hung.size());
        }

        /** Only the breakers stay, with their state, and the calls that hang go on hanging. */
        private void assertThatHealedBreakersClose() {
            for (RuleOwner.Tier tier : RuleOwner.Tier.values()) {
                engine.rules()
                        .load(
                                new RuleOwner(tier.name(), tier),
                                promises.stream()
                                        .flatMap(promise -> promise.set(
                                                tier, promise.kind == BREAKER ? promise.countIn(tier) : null))
                                        .toList());
            }
            int refused = -1;
            for (int round = 0; round < 5; round++) {
                time.advance(Duration.ofSeconds(5));
                refused = 0;
                for (String resource : RESOURCES) {
                    for (int origin = 0; origin < (resource.equals("a") ? ORIGINS : 1); origin++) {
                        EntryRequest request = EntryRequest.of(resource).context(Context.of("test", "o" + origin));
                        refused += engine.admit(request).thenAccept(Entry::exit).isCompletedExceptionally() ? 1 : 0;
                    }
                }
            }
            assertThat(refused).isZero();
            assertThat(RESOURCES.stream().flatMap(resource -> engine.breakers(resource).stream()))
                    .allMatch(breaker -> breaker.currentState() == CircuitBreaker.State.CLOSED);
        }
    }
}
