package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.block.FlowException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.AdaptiveStatus.State;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Priority;
import io.sentinel.spi.ServerQueue;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.TimeSource;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The contract and the corners. The targets under random load are held by the simulation in the benchmarks. */
@Timeout(60)
class AdaptiveLimitTest extends EngineTest {

    private static final long MILLISECOND = 1_000_000;

    /** Serves 400 calls a second. */
    private Workers service;

    private double cpu;
    private int waitingForCpu;

    private final SystemMonitor machine = new SystemMonitor() {
        @Override
        public double cpuUsage() {
            return cpu;
        }

        @Override
        public int threadsWaitingForCpu() {
            return waitingForCpu;
        }

        @Override
        public double loadAverage() {
            return -1;
        }
    };

    @BeforeEach
    void protectSixteenWorkers() {
        rebuild(settings -> settings.adaptive(true).systemMonitor(machine));
        service = new Workers(engine, time, 16);
    }

    private AdaptiveStatus status() {
        return engine.adaptiveLimits().inbound().orElseThrow();
    }

    @Test
    void itIsOffByDefault() {
        rebuild(settings -> settings);
        assertThat(new Workers(engine, time, 16).offer(2000, 3, inbound("r"))).isEqualTo(6000);
        assertThat(engine.adaptiveLimits().inbound()).isEmpty();
    }

    @Test
    void outboundCallsAreLeftAlone() {
        assertThat(service.offer(2000, 3, EntryRequest.of("r"))).isEqualTo(6000);
    }

    @Test
    void theStatusAndTheRefusalSayWhy() {
        service.offer(200, 3, inbound("r"));
        assertThat(status().state()).isEqualTo(State.OPEN);

        service.offer(2000, 3, inbound("r"));
        AdaptiveStatus status = status();
        assertThat(status.state()).isIn(State.SHEDDING, State.PROBING);
        assertThat(status.usefulConcurrency()).isBetween(14.0, 18.0);
        assertThat(status.baseline()).isBetween(Duration.ofMillis(39), Duration.ofMillis(42));
        assertThat(status.latency()).isGreaterThan(Duration.ofMillis(55));
        SystemBlockException refusal = (SystemBlockException) service.lastRefusal();
        assertThat(refusal.getLimitType()).isEqualTo("adaptive");
        assertThat(refusal.getLimit().orElseThrow()).isBetween(10, 34);
        assertThat(refusal).hasMessageContaining("overloaded, at the adaptive limit of ");
    }

    @Test
    void whatWasLearnedOutlivesAReload() {
        service.offer(2000, 5, inbound("r"));
        load(FlowRule.rate("r", 1_000_000));
        assertThat(service.offer(2000, 1, inbound("r"))).isBetween(350, 430);
    }

    @Test
    void callsThatARuleRefusesTakeNoPlace() {
        load(FlowRule.rate("r", 300).queueing(Duration.ofMillis(1)));
        for (int i = 0; i < 10_000; i++) {
            engine.admit(inbound("r"))
                    .thenAccept(Entry::exit)
                    .exceptionally(refused -> null)
                    .getNow(null);
            service.pass(MILLISECOND / 2);
        }
        assertThat(status().inFlight()).isLessThanOrEqualTo(1);
        assertThat(status().state()).isEqualTo(State.OPEN);
    }

    @Test
    void quickCallsInTurnAreNotTakenForCallsAtOnce() {
        assertThat(passed(10_000, inbound("r"))).isEqualTo(10_000);
        advance(5);
        assertThat(passed(10_000, inbound("r"))).isEqualTo(10_000);
    }

    @Test
    void aSuddenRiseThatTheServiceCanTakeIsNotRefused() {
        Workers large = new Workers(engine, time, 400);
        large.offer(10, 5, inbound("r"));
        assertThat(large.offer(8000, 2, inbound("r"))).isEqualTo(16_000);
    }

    @Test
    void criticalCallsAloneAreLimitedLikeAnyOthers() {
        service.offer(2000, 10, inbound("r").priority(Priority.CRITICAL));
        assertThat(service.backlog()).isBetween(8, 32);
    }

    @Test
    void aThousandStreamsThatOpenBesideHealthyCallsAreAllAdmitted() {
        cpu = 1;
        service.offer(300, 2, inbound("r"));
        for (int i = 0; i < 1000; i++) {
            engine.asyncEntry(inbound("events"));
            assertThat(service.send(inbound("r"))).isTrue();
            service.pass(3 * MILLISECOND);
        }
        assertThat(status().inFlight()).isLessThan(16);
    }

    @Test
    void aServiceOfNothingButStreamsIsNeverRefused() {
        for (int millis = 0; millis < 20_000; millis += 2) {
            assertThat(engine.admit(inbound("events"))).isCompleted();
            advance(2);
        }
    }

    @Test
    void newCallsAreAdmittedWhileTheCompilerUsesTheCpuUp() {
        cpu = 1;
        waitingForCpu = 4;
        for (int millis = 0; millis < 2000; millis++) {
            assertThat(engine.admit(inbound("events"))).isCompleted();
            advance(1);
        }
    }

    @Test
    void newEndpointsShareOneCapWhileTheirCallsWaitForTheCpu() {
        int admitted = 0;
        for (int millis = 0; millis < 2000; millis++) {
            waitingForCpu = admitted;
            admitted += engine.admit(inbound("r" + millis % 10)).isCompletedExceptionally() ? 0 : 1;
            advance(1);
        }

        // The threads are first read at 32 calls, and three readings take 30 ms.
        assertThat(admitted).isBetween(62, 90);
    }

    @Test
    void aResourceThatNowAlwaysOutlastsTheHorizonIsAdmittedAgain() {
        service.offer(20, 10, inbound("r"));
        Queue<CompletableFuture<AsyncEntry>> open = new ArrayDeque<>();
        int refusedLast = 0;
        for (int call = 0; call < 1200; call++) {
            open.add(engine.admit(inbound("r")));
            // Each call takes 8 s.
            if (open.size() > 160) {
                var unused = open.element().thenAccept(Entry::exit);
                refusedLast = open.remove().isCompletedExceptionally() ? call : refusedLast;
            }
            advance(50);
        }

        assertThat(refusedLast).isBetween(1, 900);
    }

    @Test
    void aLineThatRefusalsCannotShortenDoesNotCloseTheService() {
        engine.adaptiveLimits().watch(new ServerQueue() {
            @Override
            public int waiting() {
                return 1_000_000;
            }

            @Override
            public int threads() {
                return 16;
            }
        });
        service.offer(2000, 10, inbound("r"));

        // Twelve of the sixteen threads go on working.
        assertThat(service.offer(2000, 5, inbound("r"))).isBetween(1450, 1550);
    }

    @Test
    void anEndpointThatHangsDoesNotStarveTheOthers() {
        for (int i = 0; i < 1000; i++) {
            service.send(inbound(i % 2 == 0 ? "r" : "hanging"));
            service.pass(5 * MILLISECOND);
        }

        for (int i = 0; i < 2000; i++) {
            var unused = engine.admit(inbound("hanging"));
            assertThat(service.send(inbound("r"))).isTrue();
            service.pass(10 * MILLISECOND);
        }
    }

    @Test
    void entriesThatAreNeverEndedCannotCloseTheServiceForGood() {
        service.offer(2000, 5, inbound("r"));
        int leaked = 0;
        for (int i = 0; i < 1000; i++) {
            leaked += engine.admit(inbound("r")).isCompletedExceptionally() ? 0 : 1;
            service.pass(MILLISECOND);
        }
        // They take every place, so the rest are refused, and so would all later calls be if nothing gave way.
        assertThat(leaked).isBetween(16, 64);
        service.offer(200, 10, inbound("r"));
        assertThat(service.offer(200, 5, inbound("r"))).isEqualTo(1000);
    }

    @Test
    void protectionOutlastsALongStall() {
        service.offer(800, 5, inbound("r"));
        service.stall(Duration.ofSeconds(12));
        service.offer(800, 17, inbound("r"));
        assertThat(service.offer(800, 5, inbound("r"))).isBetween(1850, 2050);
        assertThat(service.backlog()).isLessThan(48);
    }

    @Test
    void aFewRacingThreadsAreNeverRefusedAndLeaveNoPlaceTaken() throws Exception {
        rebuild(settings -> settings.adaptive(true).timeSource(TimeSource.system()));
        int admitted = race(4, () -> passed(100_000, inbound("a")) + passed(100_000, inbound("b")));
        assertThat(admitted).isEqualTo(800_000);
        while (status().inFlight() != 0) {
            Thread.sleep(5);
        }
    }

    @Test
    void anAdaptiveRuleFindsTheLimitOfADependency() {
        load(FlowRule.adaptiveConcurrency("inventory", 200));
        service.offer(2000, 5, EntryRequest.of("inventory"));
        assertThat(service.offer(2000, 10, EntryRequest.of("inventory"))).isBetween(3850, 4030);
        assertThat(service.lastRefusal()).isInstanceOf(FlowException.class);
        assertThat(engine.adaptiveLimits().of("inventory").orElseThrow().limit())
                .isBetween(10, 34);
        assertThat(engine.ruleUse("inventory"))
                .singleElement()
                .extracting(use -> ((RuleUse.Permits) use).used())
                .isEqualTo((long) service.backlog());
        assertThat(engine.adaptiveLimits().of("other")).isEmpty();
    }

    @Test
    void theCountOfAnAdaptiveRuleIsAnExactCeiling() {
        load(FlowRule.adaptiveConcurrency("inventory", 5));
        for (int i = 0; i < 10_000; i++) {
            service.send(EntryRequest.of("inventory"));
            assertThat(service.backlog()).isEqualTo(Math.min(5, i + 1));
            service.pass(MILLISECOND);
        }
        assertThat(engine.adaptiveLimits().of("inventory").orElseThrow().limit())
                .isEqualTo(5);
    }

    @Test
    void onlyAPlainConcurrencyRuleCanBeAdaptive() {
        assertThatThrownBy(() -> load(FlowRule.rate("r", 5)
                        .forEachOtherOrigin()
                        .yieldingTo("other")
                        .setClusterMode(true)
                        .setAdaptive(true)))
                .hasMessageContainingAll("0 (concurrency) in an adaptive rule", "strategy", "limitApp", "clusterMode");
    }
}
