package com.example.extensions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.manager.FlowRuleManager;
import io.sentinel.metric.MetricLine;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.InitFunc;
import io.sentinel.spi.InitOrder;
import io.sentinel.spi.MetricSink;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import io.sentinel.spi.RuleSource;
import io.sentinel.spi.SentinelListener;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each extension point, used as someone outside the core would. */
class ExtensionsTest {

    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

    private final ManualTimeSource time = new ManualTimeSource();
    private final Sentinel engine = Sentinel.builder().timeSource(time).build();

    @AfterEach
    void close() {
        engine.close();
        EVENTS.clear();
    }

    private static long passed(Sentinel engine, int attempts, EntryRequest request) {
        return Stream.generate(() -> engine.admit(request).thenAccept(Entry::exit))
                .limit(attempts)
                .filter(call -> !call.isCompletedExceptionally())
                .count();
    }

    private static Permit recording(String name) {
        return new Permit() {
            @Override
            public void cancel(Call call) {
                EVENTS.add(name + " cancelled");
            }

            @Override
            public void complete(Call call, Outcome outcome, long endNanos) {
                EVENTS.add(name + " " + outcome + " after "
                        + Duration.ofNanos(endNanos - call.nanos()).toMillis());
            }
        };
    }

    @Test
    void allAreFoundThroughServiceLoaderAndABrokenOneHidesNoOther(@TempDir Path classPath) throws IOException {
        Path services = Files.createDirectories(classPath.resolve("META-INF/services"));
        for (Class<?> type :
                List.of(Guard.class, RuleSource.class, PermitStore.class, SentinelListener.class, MetricSink.class)) {
            Files.write(services.resolve(type.getName()), List.of("com.example.Missing", Everything.class.getName()));
        }
        Files.write(
                services.resolve(InitFunc.class.getName()),
                List.of(LastInit.class.getName(), FailingInit.class.getName()));

        try (URLClassLoader loader = new URLClassLoader(
                        new URL[] {classPath.toUri().toURL()}, getClass().getClassLoader());
                Sentinel found = Sentinel.builder()
                        .timeSource(time)
                        .extensionsFrom(loader)
                        .build()
                        .register()) {
            assertThat(passed(found, 2, EntryRequest.of("from init"))).isOne();
            assertThat(passed(found, 1, EntryRequest.of("closed"))).isZero();
            assertThat(passed(found, 1, EntryRequest.of("shared"))).isZero();
            time.advance(Duration.ofSeconds(2));
        }

        assertThat(EVENTS)
                .containsExactly(
                        "failing init",
                        "last init",
                        "refused from init by flow",
                        "refused closed by custom",
                        "refused shared by flow",
                        "metrics of 3",
                        "source closed");
    }

    @Test
    void aGuardsPermitIsCompletedOrCancelled() {
        engine.extensions().addGuard(call -> recording(call.resource()));
        engine.extensions().addGuard(new Everything());

        Entry entry = engine.entry("open");
        time.advance(Duration.ofMillis(7));
        entry.end(Outcome.FAILURE);
        assertThatThrownBy(() -> engine.entry("closed")).isInstanceOf(Maintenance.class);

        assertThat(EVENTS).containsExactly("open FAILURE after 7", "closed cancelled");
    }

    @Test
    void aGuardCanMakeACallWait() {
        engine.extensions()
                .addGuard(call -> new Permit.Delayed(
                        TimeUnit.MILLISECONDS.toNanos(30), recording("waited"), new Maintenance(call)));
        engine.entry("r").exit();
        assertThat(Duration.ofNanos(time.nanoTime())).isEqualTo(Duration.ofMillis(30));
        assertThat(EVENTS).containsExactly("waited SUCCESS after 0");
    }

    @Test
    void extensionsThatThrowBreakNoCallAndAreLoggedOnceEach() {
        List<String> logged = new CopyOnWriteArrayList<>();
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger("io.sentinel");
        logger.setFilter(message -> logged.add(message.getMessage()));
        try {
            engine.rules().load(FlowRule.concurrency("r", 1), FlowRule.rate("r", 50));
            engine.extensions().addGuard(call -> {
                throw new NoClassDefFoundError();
            });
            engine.extensions().addGuard(call -> new Permit() {
                @Override
                public void complete(Call call, Outcome outcome, long endNanos) {
                    throw new IllegalStateException();
                }
            });
            engine.extensions().addListener(new SentinelListener() {
                @Override
                public void onRefusal(Call call, BlockException refusal) {
                    throw new IllegalStateException();
                }
            });
            engine.extensions().addMetricSink(second -> {
                throw new IllegalStateException();
            });
            engine.extensions().addMetricSink(new Everything());

            for (int second = 0; second < 2; second++) {
                assertThat(passed(engine, 100, EntryRequest.of("r"))).isEqualTo(50);
                time.advance(Duration.ofMillis(1100));
            }
            assertThat(logged).hasSize(4);
            assertThat(EVENTS).containsExactly("metrics of 1", "metrics of 1");
        } finally {
            logger.setFilter(null);
        }
    }

    @Test
    void aSourceReportsItsHealthAndKeepsItsRulesThroughAProblem() {
        Everything source = new Everything();
        engine.rules().attach(source);
        source.sink.failed("the store is down");

        assertThat(engine.rules().sources())
                .containsExactly(new Rules.SourceStatus(
                        source.owner(), Instant.ofEpochMilli(time.currentTimeMillis()), "the store is down", false));
        assertThat(engine.rules().inForce(RuleType.FLOW)).hasSize(1);
        source.sink.update(RuleType.FLOW, List.of());
        assertThat(engine.rules().sources().get(0).problem()).isNull();
        assertThat(engine.rules().inForce(RuleType.FLOW)).isEmpty();
    }

    @Test
    void aStoreIsAskedLastAndItsRefusalSpendsNothingLocal() {
        List<CompletableFuture<PermitStore.Answer>> asked = new ArrayList<>();
        engine.extensions().setPermitStore((limit, call) -> {
            EVENTS.add(limit.key() + " " + limit.count());
            asked.add(new CompletableFuture<>());
            return asked.get(asked.size() - 1);
        });
        engine.rules()
                .load(ParamFlowRule.concurrency("r", 9).perArgument(0).setClusterMode(true), FlowRule.rate("r", 1));
        EntryRequest request = EntryRequest.of("r").args("key");

        CompletableFuture<AsyncEntry> denied = engine.admit(request);
        asked.get(0).complete(new PermitStore.Denied(Duration.ofSeconds(3)));
        CompletableFuture<AsyncEntry> granted = engine.admit(request);
        assertThat(engine.admit(request)).isCompletedExceptionally();
        asked.get(1).complete(new PermitStore.Granted(recording("lease")));
        granted.join().exit();

        assertThat(BlockException.find(catchThrowableOfType(CompletionException.class, denied::join))
                        .flatMap(BlockException::getRetryAfter))
                .contains(Duration.ofSeconds(3));
        assertThat(EVENTS).containsExactly("key 9.0", "key 9.0", "lease SUCCESS after 0");
    }

    @Test
    void aSlowStoreFallsBackAtTheDeadlineAndItsLateGrantIsReturned() {
        CompletableFuture<PermitStore.Answer> slow = new CompletableFuture<>();
        engine.extensions().setPermitStore((limit, call) -> slow);
        engine.rules().load(FlowRule.rate("r", 0).setClusterMode(true));

        CompletableFuture<AsyncEntry> call = engine.admit(EntryRequest.of("r"));
        time.advance(Duration.ofMillis(19));
        assertThat(call).isNotDone();
        time.advance(Duration.ofMillis(1));
        assertThat(call).isCompletedExceptionally();
        slow.complete(new PermitStore.Granted(recording("late")));
        assertThat(EVENTS).containsExactly("late cancelled");
    }

    @Test
    void aStoreSetsEachRulesDeadlineAndHasTheLastWordOnWhatTheShareAdmits() {
        CompletableFuture<PermitStore.Answer> slow = new CompletableFuture<>();
        engine.extensions().setPermitStore(new PermitStore() {
            @Override
            public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
                return call.resource().equals("open") ? slow : new CompletableFuture<>();
            }

            @Override
            public Duration deadline(AbstractRule rule) {
                return Duration.ofMillis(250);
            }

            @Override
            public Answer fallBack(SharedLimit limit, Call call) {
                return call.resource().equals("open") ? new Granted(recording("debt")) : new Denied(Duration.ZERO);
            }
        });
        engine.rules().load(FlowRule.rate(".*", 5).setClusterMode(true).setRegex(true));

        CompletableFuture<AsyncEntry> open = engine.admit(EntryRequest.of("open"));
        CompletableFuture<AsyncEntry> spent = engine.admit(EntryRequest.of("spent"));
        time.advance(Duration.ofMillis(249));
        assertThat(List.of(open, spent)).noneMatch(CompletableFuture::isDone);
        time.advance(Duration.ofMillis(1));
        slow.complete(new PermitStore.Granted(recording("late")));
        open.join().exit();

        assertThat(spent).isCompletedExceptionally();
        assertThat(EVENTS).containsExactly("late cancelled", "debt SUCCESS after 0");
    }

    @Test
    void withoutItsStoreAnInstanceGetsWhatIsLeftOfItsShare() {
        AtomicReference<PermitStore.Answer> answer = new AtomicReference<>(new PermitStore.Granted(Permit.FREE));
        engine.extensions().setPermitStore(new PermitStore() {
            @Override
            public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
                EVENTS.add(call.resource() + " " + limit.count());
                return CompletableFuture.completedFuture(answer.get());
            }

            @Override
            public int instances() {
                return 4;
            }
        });
        engine.rules()
                .load(
                        FlowRule.rate("total", 20).setClusterMode(true),
                        FlowRule.rate("each", 20)
                                .setClusterMode(true)
                                .setClusterConfig(new ClusterFlowConfig().setFlowId(7L)),
                        new GatewayFlowRule("route")
                                .setCount(2)
                                .setClusterMode(true)
                                .setClusterConfig(ClusterFlowConfig.total()),
                        FlowRule.rate("cold", 120)
                                .warmingUp(Duration.ofSeconds(10))
                                .setClusterMode(true)
                                .setClusterConfig(ClusterFlowConfig.total()));
        assertThat(passed(engine, 2, EntryRequest.of("total"))).isEqualTo(2);
        answer.set(new PermitStore.Denied(Duration.ZERO));
        assertThat(passed(engine, 1, EntryRequest.of("total"))).isZero();
        answer.set(new PermitStore.Unavailable());

        assertThat(Stream.of("total", "each", "route", "cold")
                        .map(resource -> passed(engine, 99, EntryRequest.of(resource))))
                .containsExactly(2L, 20L, 1L, 10L);
        assertThat(EVENTS).containsOnly("total 20.0", "each 80.0", "route 2.0");
    }

    @Test
    void aBrokenStoreLeavesTheRuleLocalOrAdmitsAsTheRuleSays() {
        engine.extensions().setPermitStore((limit, call) -> {
            throw new IllegalStateException("down");
        });
        engine.rules()
                .load(
                        FlowRule.rate("local", 2).setClusterMode(true),
                        FlowRule.rate("open", 2)
                                .setClusterMode(true)
                                .setClusterConfig(new ClusterFlowConfig().setFallbackToLocalWhenFail(false)));
        assertThat(passed(engine, 9, EntryRequest.of("local"))).isEqualTo(2);
        assertThat(passed(engine, 9, EntryRequest.of("open"))).isEqualTo(9);
    }

    static final class Maintenance extends BlockException {
        private static final long serialVersionUID = 1L;

        Maintenance(Call call) {
            super(call.resource());
        }
    }

    public static final class Everything implements Guard, RuleSource, PermitStore, SentinelListener, MetricSink {

        private Sink sink;

        @Override
        public boolean appliesTo(String resource) {
            return resource.equals("closed");
        }

        @Override
        public Permit reserve(Call call) {
            throw new Maintenance(call);
        }

        @Override
        public RuleOwner owner() {
            return new RuleOwner("example", RuleOwner.Tier.DATA_SOURCE);
        }

        @Override
        public void start(Sink sink) {
            this.sink = sink;
            sink.update(RuleType.FLOW, List.of(FlowRule.rate("shared", 100).setClusterMode(true)));
        }

        @Override
        public void close() {
            EVENTS.add("source closed");
        }

        @Override
        public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
            return CompletableFuture.completedFuture(new Denied(Duration.ZERO));
        }

        @Override
        public void onRefusal(Call call, BlockException refusal) {
            EVENTS.add("refused " + call.resource() + " by " + refusal.getKind().key());
        }

        @Override
        public void accept(List<MetricLine> second) {
            EVENTS.add("metrics of " + second.size());
        }
    }

    @InitOrder(1)
    public static final class FailingInit implements InitFunc {
        @Override
        public void init() throws IOException {
            EVENTS.add("failing init");
            throw new IOException();
        }
    }

    public static final class LastInit implements InitFunc {
        @Override
        public void init() {
            EVENTS.add("last init");
            FlowRuleManager.loadRules(List.of(FlowRule.rate("from init", 1)));
        }
    }
}
