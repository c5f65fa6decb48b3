package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.TimeSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's code throws, overflows its stack or blocks, and the engine goes on. */
@Timeout(60)
class HostileCodeTest extends EngineTest {

    private final CountDownLatch release = new CountDownLatch(1);

    @AfterEach
    void unblock() {
        release.countDown();
    }

    private void block() {
        try {
            release.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void anExceptionThatCannotBeReadIsAFailureAndFreesItsPlace() {
        load(FlowRule.concurrency("r", 1));
        for (int i = 0; i < 3; i++) {
            Throwable thrown = null;
            try {
                engine.call("r", () -> {
                    throw new Unreadable();
                });
            } catch (RuntimeException e) {
                thrown = e;
            }
            assertThat(thrown instanceof Unreadable).isTrue();
        }

        assertThat(engine.statistics().totals("r").counts().failed()).isEqualTo(3);
        assertThat(BlockException.find(new Unreadable())).isEmpty();
    }

    private int nested() {
        return engine.call("r", this::nested);
    }

    @SuppressWarnings("InfiniteRecursion") // That is what is tested.
    private int inTurn() {
        return engine.call("r", () -> atDepth(200, () -> 1)) + inTurn();
    }

    private int atDepth(int frames, IntSupplier work) {
        return frames == 0 ? work.getAsInt() : atDepth(frames - 1, work) + 1;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStackOverflowLosesNoPlace(boolean nested) throws InterruptedException {
        FlowRule places = FlowRule.concurrency("r", 1_000_000);
        FlowRule morePlaces = FlowRule.concurrency("r", 2_000_000);
        load(places, morePlaces, FlowRule.rate("r", 1e9), DegradeRule.errorCount("r", 1_000_000_000));
        assertThatThrownBy(() -> engine.call("r", () -> 1 / passed(0, "r"))).isInstanceOf(ArithmeticException.class);
        AtomicInteger overflows = new AtomicInteger();
        Runnable recurse = () -> {
            // Each run starts a little deeper, so that the overflow strikes at another point of the engine's code.
            for (int run = 0; run < 200; run++) {
                try {
                    atDepth(run, nested ? this::nested : this::inTurn);
                } catch (StackOverflowError expected) {
                    overflows.incrementAndGet();
                }
            }
        };
        Thread thread = new Thread(null, recurse, "recursion", 256 * 1024);
        thread.start();
        thread.join();
        passed(1, "r");

        assertThat(overflows).hasValue(200);
        assertThat(engine.ruleUse("r")).contains(new RuleUse.Permits(places, 0), new RuleUse.Permits(morePlaces, 0));
        assertThat(engine.statistics().totals("r").inFlight()).isZero();
    }

    @Test
    void aSinkAndATaskThatBlockStallNeitherTheCpuRuleNorAnotherSink() throws InterruptedException {
        rebuild(settings -> settings.timeSource(TimeSource.system()).systemMonitor(new SystemMonitor() {
            @Override
            public double cpuUsage() {
                return 1;
            }

            @Override
            public double loadAverage() {
                return 0;
            }
        }));
        CountDownLatch blocked = new CountDownLatch(2);
        CountDownLatch heard = new CountDownLatch(2);
        engine.extensions().addMetricSink(second -> {
            blocked.countDown();
            block();
        });
        engine.extensions().addPeriodicTask(Duration.ofMillis(1), () -> {
            blocked.countDown();
            block();
        });
        engine.extensions().addMetricSink(second -> heard.countDown());
        passed(1, inbound("r"));
        blocked.await();
        load(SystemRule.cpu(0.5));

        BlockException shed = null;
        while (shed == null || heard.getCount() > 0) {
            shed = refusal(inbound("r"));
            Thread.sleep(1);
        }
        assertThat(((SystemBlockException) shed).getLimitType()).isEqualTo("cpu");
    }

    @Test
    void aContinuationThatWaitsForASilentStoreHoldsUpNoOtherWait() {
        rebuild(settings -> settings.timeSource(TimeSource.system()));
        engine.extensions().setPermitStore((limit, call) -> new CompletableFuture<>());
        load(FlowRule.rate("shared", 100).setClusterMode(true));
        Thread caller = Thread.currentThread();

        List<CompletableFuture<Integer>> calls = Stream.generate(() -> engine.admit(EntryRequest.of("shared"))
                        .thenApply(entry -> {
                            int passed = passed(1, "shared");
                            if (!Thread.currentThread().equals(caller)) {
                                block();
                            }
                            return passed;
                        }))
                .limit(5)
                .toList();
        assertThat(engine.admit(EntryRequest.of("shared")).join()).isNotNull();
        release.countDown();

        assertThat(calls).extracting(CompletableFuture::join).containsOnly(1);
    }

    @Test
    void aCustomPermitIsNotReleasedOnTheStoresThread() throws InterruptedException {
        rebuild(settings -> settings.timeSource(TimeSource.system()));
        CompletableFuture<PermitStore.Answer> answer = new CompletableFuture<>();
        CompletableFuture<Thread> cancelledOn = new CompletableFuture<>();
        engine.extensions().setPermitStore(new PermitStore() {
            @Override
            public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
                return answer;
            }

            @Override
            public Duration deadline() {
                return Duration.ofMinutes(1);
            }
        });
        engine.extensions().addGuard(call -> new Permit() {
            @Override
            public void cancel(Call cancelled) {
                cancelledOn.complete(Thread.currentThread());
            }
        });
        load(FlowRule.rate("r", 1).setClusterMode(true));
        CompletableFuture<AsyncEntry> call = engine.admit(EntryRequest.of("r"));
        answer.complete(new PermitStore.Denied(Duration.ZERO));

        assertThatThrownBy(call::join).hasCauseInstanceOf(FlowException.class);
        assertThat(cancelledOn.join().getName()).isEqualTo("sentinel-callbacks");
    }
}
