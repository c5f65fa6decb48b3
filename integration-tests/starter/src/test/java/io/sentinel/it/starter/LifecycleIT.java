package io.sentinel.it.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.SphO;
import io.sentinel.block.BlockException;
import io.sentinel.manager.DegradeRuleManager;
import io.sentinel.manager.FlowRuleManager;
import io.sentinel.manager.SystemRuleManager;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.InitFunc;
import io.sentinel.spi.MetricSink;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import io.sentinel.spi.RuleSource;
import io.sentinel.spi.SentinelListener;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.ManualTimeSource;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.MessageSource;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.support.StaticMessageSource;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.DefaultResourceLoader;

class LifecycleIT extends Applications {

    @Lazy(false)
    static class LoadsRules {
        final Sentinel seenByConstructor = Sentinel.current();
        final List<String> inForceAtFirst = flowResources(seenByConstructor);
        Sentinel seenAtTheEnd;

        LoadsRules() {
            DegradeRuleManager.loadRules(List.of(DegradeRule.errorCount("constructor", 1)));
        }

        @PostConstruct
        void load() {
            SystemRuleManager.loadRules(List.of(SystemRule.rate(5)));
        }

        @PreDestroy
        void end() {
            seenAtTheEnd = Sentinel.current();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rulesLoadedInMainAConstructorOrAnInitMethodAllReachTheEngine(boolean lazy) {
        FlowRuleManager.loadRules(List.of(FlowRule.rate("main", 0)));

        ConfigurableApplicationContext context = run(
                application(LoadsRules.class).lazyInitialization(lazy),
                "rules.flow[0].resource=properties",
                "rules.flow[0].count=0");

        LoadsRules bean = context.getBean(LoadsRules.class);
        Sentinel sentinel = context.getBean(Sentinel.class);
        assertThat(bean.seenByConstructor).isSameAs(sentinel);
        assertThat(bean.inForceAtFirst).containsExactlyInAnyOrder("main", "properties");
        assertThat(sentinel.rules().inForce(RuleType.DEGRADE)).hasSize(1);
        assertThat(sentinel.rules().inForce(RuleType.SYSTEM)).hasSize(1);
        assertThat(output).doesNotContain("not eligible", "WARN");
        context.close();
        assertThat(bean.seenAtTheEnd).isSameAs(sentinel);
    }

    /** Spring makes this bean before the others, as a servlet container does its filters. */
    static class EarlyBean {
        final Sentinel seen = Sentinel.current();

        @Bean
        MessageSource messageSource() {
            return new StaticMessageSource();
        }
    }

    @Test
    void eachApplicationsEarliestBeanSeesItsOwnEngine() {
        Sentinel first = engine();
        ConfigurableApplicationContext second = run(application(EarlyBean.class));

        assertThat(second.getBean(EarlyBean.class).seen)
                .isSameAs(second.getBean(Sentinel.class))
                .isNotSameAs(first);
        second.close();
        assertThat(Sentinel.current()).isSameAs(first);
    }

    static class Extended {
        final List<String> events = new CopyOnWriteArrayList<>();

        @Bean
        ManualTimeSource time() {
            return new ManualTimeSource();
        }

        @Bean
        SystemMonitor monitor() {
            return new SystemMonitor() {
                @Override
                public double cpuUsage() {
                    return 0.25;
                }

                @Override
                public double loadAverage() {
                    return 7;
                }
            };
        }

        @Bean
        @Order(2)
        Guard second(Sentinel sentinel) {
            return noting("second guard");
        }

        @Bean
        @Order(1)
        Guard first(Sentinel sentinel) {
            return noting("first guard");
        }

        private Guard noting(String event) {
            return call -> {
                events.add(event);
                return Permit.FREE;
            };
        }

        @Bean
        RuleSource source(Sentinel sentinel) {
            return new RuleSource() {
                @Override
                public RuleOwner owner() {
                    return new RuleOwner("bean", RuleOwner.Tier.DATA_SOURCE);
                }

                @Override
                public void start(Sink sink) {
                    sink.update(
                            RuleType.FLOW, List.of(FlowRule.rate("shared", 100).setClusterMode(true)));
                }
            };
        }

        @Bean
        PermitStore store(Sentinel sentinel) {
            return (limit, call) -> CompletableFuture.completedFuture(new PermitStore.Denied(Duration.ZERO));
        }

        @Bean
        SentinelListener listener(Sentinel sentinel) {
            return new SentinelListener() {
                @Override
                public void onRefusal(Call call, BlockException refusal) {
                    events.add("refused " + call.resource());
                }
            };
        }

        @Bean
        MetricSink sink(Sentinel sentinel) {
            return second -> events.add("second " + second.get(0).second());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void extensionBeansArePickedUpThoughTheyDependOnTheEngine(boolean lazy) {
        ConfigurableApplicationContext context = run(application(Extended.class).lazyInitialization(lazy));
        Sentinel sentinel = context.getBean(Sentinel.class);

        assertThat(admits(sentinel, "shared")).isFalse();
        context.getBean(ManualTimeSource.class).advance(Duration.ofSeconds(2));

        assertThat(context.getBean(Extended.class).events)
                .containsExactly("first guard", "second guard", "refused shared", "second 2030-01-01T00:00:00Z");
        assertThat(sentinel.systemMonitor().loadAverage()).isEqualTo(7);
        assertThat(output).doesNotContain("not eligible");
    }

    @Test
    void aChildContextSharesItsParentsEngineAndAddsNothingTwice() {
        ConfigurableApplicationContext parent =
                run(application(Extended.class), "rules.flow[0].resource=parent", "rules.flow[0].count=1");
        Sentinel sentinel = run(application().parent(parent)).getBean(Sentinel.class);

        assertThat(sentinel).isSameAs(parent.getBean(Sentinel.class));
        assertThat(admits(sentinel, "any")).isTrue();
        assertThat(parent.getBean(Extended.class).events).containsExactly("first guard", "second guard");
        assertThat(flowResources(sentinel)).contains("parent");
    }

    public static class Init implements InitFunc {
        @Override
        public void init() {
            FlowRuleManager.loadRules(List.of(FlowRule.rate("init", 0)));
        }
    }

    /** Starts before a web server does, and stops after its graceful shutdown. */
    static class Server implements SmartLifecycle {
        List<String> rulesAtStart;
        List<String> rulesAtStop;

        @Override
        public void start() {
            rulesAtStart = flowResources(Sentinel.current());
        }

        @Override
        public void stop() {
            rulesAtStop = flowResources(Sentinel.current());
        }

        @Override
        public boolean isRunning() {
            return rulesAtStart != null && rulesAtStop == null;
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }
    }

    @Test
    void filesAndInitFunctionsAreInForceForAsLongAsAServerRuns() throws IOException {
        Files.createDirectories(directory.resolve("META-INF/services"));
        write("META-INF/services/" + InitFunc.class.getName(), Init.class.getName());
        write("flow.json", "[{\"resource\": \"file\", \"count\": 1}]");
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            ConfigurableApplicationContext context = run(
                    application(Server.class)
                            .lazyInitialization(true)
                            .resourceLoader(new DefaultResourceLoader(loader)),
                    "datasource.a.file.file=classpath:flow.json",
                    "datasource.a.file.rule-type=flow");
            Server server = context.getBean(Server.class);
            context.close();

            assertThat(server.rulesAtStart)
                    .containsExactlyInAnyOrder("init", "file")
                    .isEqualTo(server.rulesAtStop);
        }
    }

    @Test
    void neitherClosingNorAFailedStartLeavesAThreadBehind() throws Exception {
        // A thread is born into the group of the one that makes it, which tells these applications' from all others.
        FutureTask<?> test = new FutureTask<>(() -> {
            startAndStop();
            return null;
        });
        new Thread(new ThreadGroup("applications"), test).start();
        test.get();
    }

    private void startAndStop() throws IOException {
        Thread self = Thread.currentThread();
        Supplier<List<Thread>> started = () -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.equals(self) && self.getThreadGroup().equals(thread.getThreadGroup()))
                .toList();
        String[] settings = {
            "log.dir=" + directory,
            "rules.system.highest-cpu-usage=1",
            "datasource.a.file.file="
                    + write("flow.yml", "{resource: r, count: 0.1, controlBehavior: queue, maxQueueingTimeMs: 60000}"),
            "datasource.a.file.rule-type=flow"
        };
        ConfigurableApplicationContext context = run(application(), settings);
        Sentinel sentinel = context.getBean(Sentinel.class);
        sentinel.entry("r").exit();
        assertThat(sentinel.admit(EntryRequest.of("r"))).isNotDone();
        assertThat(started.get()).extracting(Thread::getName).contains("sentinel-timer");

        context.close();
        failureReport(
                application()
                        .properties(
                                KEY + "datasource.b.file.file=absent.json", KEY + "datasource.b.file.rule-type=flow"),
                settings);

        await().pollInSameThread().untilAsserted(() -> assertThat(started.get()).isEmpty());
    }

    static class OwnEngine {
        @Bean
        Sentinel own() {
            return Sentinel.builder().appName("own").build();
        }
    }

    @Test
    void anEngineOfTheApplicationsOwnIsRegisteredAndGetsTheRules() {
        run(application(OwnEngine.class), "rules.flow.resource=r", "rules.flow.count=0");

        assertThat(Sentinel.current().appName()).isEqualTo("own");
        assertThat(SphO.entry("r")).isFalse();
    }
}
