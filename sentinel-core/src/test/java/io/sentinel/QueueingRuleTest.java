package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.time.TimeSource;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueingRuleTest extends EngineTest {

    private CompletableFuture<AsyncEntry> queue() {
        return engine.admit(EntryRequest.of("r"));
    }

    @Test
    void callsAreSpacedAndRefusedPastTheLongestWait() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMillis(200)));
        List<CompletableFuture<AsyncEntry>> calls = List.of(queue(), queue(), queue(), queue());

        assertThat(calls.get(3)).isCompletedExceptionally();
        assertThat(calls).extracting(CompletableFuture::isDone).containsExactly(true, false, false, true);
        advance(199);
        assertThat(calls.subList(0, 2)).allSatisfy(call -> assertThat(call).isCompleted());
        assertThat(calls.get(2)).isNotDone();
        advance(1);
        assertThat(calls.get(2)).isCompleted();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.25, 1500, 5000})
    void theRateHoldsAtAnyCount(double count) {
        load(FlowRule.rate("r", count).queueing(Duration.ofSeconds(5)));
        assertThat(passed((int) (count * 8) + 1, "r")).isEqualTo((int) (count * 8) + 1);
        assertThat(time.nanoTime() / 1e9).isCloseTo(8, within(1e-4));
    }

    @Test
    void idleTimeEarnsNoBurst() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMillis(1)));
        advance(60_000);
        assertThat(passed(9, "r")).isOne();
    }

    @Test
    void waitingIsNotPartOfTheCallsTime() {
        load(
                FlowRule.rate("r", 2).queueing(Duration.ofSeconds(1)),
                DegradeRule.slowCalls("r", Duration.ofMillis(10), 0).setMinRequestAmount(1));
        assertThat(passed(6, "r")).isEqualTo(6);
        assertThat(engine.statistics().resource("r").lastMinute().averageLatency())
                .isZero();
    }

    @Test
    void withSeveralQueuesACallWaitsForTheLongest() {
        load(
                FlowRule.rate("r", 10).queueing(Duration.ofSeconds(1)),
                FlowRule.rate("r", 4).queueing(Duration.ofSeconds(1)));
        assertThat(passed(2, "r")).isEqualTo(2);
        assertThat(Duration.ofNanos(time.nanoTime())).isEqualTo(Duration.ofMillis(250));
    }

    @Test
    void anInterruptRefusesKeepsTheFlagAndGivesEverythingBack() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMillis(100)), FlowRule.concurrency("r", 1));
        assertThat(passed(1, "r")).isOne();

        Thread.currentThread().interrupt();
        BlockException refused = refusal("r");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(refused).isInstanceOf(FlowException.class);
        assertThat(passed(1, "r")).isOne();
        assertThat(Duration.ofNanos(time.nanoTime())).isEqualTo(Duration.ofMillis(100));
    }

    @Test
    void cancellingAWaitGivesEverythingBack() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMillis(100)), FlowRule.concurrency("r", 1));
        assertThat(passed(1, "r")).isOne();

        queue().cancel(false);
        CompletableFuture<AsyncEntry> next = queue();
        advance(100);

        assertThat(next).isCompleted();
        assertThat(engine.statistics().resource("r").lastMinute().passed()).isEqualTo(2);
    }

    @Test
    void closingTheEngineRefusesThoseWhoWait() {
        load(FlowRule.rate("r", 1).queueing(Duration.ofSeconds(5)));
        assertThat(queue()).isCompleted();
        CompletableFuture<AsyncEntry> waiting = queue();

        engine.close();

        assertThatThrownBy(waiting::join).hasCauseInstanceOf(FlowException.class);
    }

    @Test
    void onTheRealClockNoCallGoesAheadEarlyAndNoThreadIsLeft() throws Exception {
        // A thread is born into the group of the one that makes it, which tells the engine's from all others.
        FutureTask<?> test = new FutureTask<>(this::queueOnTheRealClock, null);
        new Thread(new ThreadGroup("queueing"), test).start();
        test.get();
    }

    private static List<Thread> otherThreadsOfThisGroup() {
        Thread self = Thread.currentThread();
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.equals(self) && self.getThreadGroup().equals(thread.getThreadGroup()))
                .toList();
    }

    private void queueOnTheRealClock() {
        rebuild(settings -> settings.timeSource(TimeSource.system()));
        load(FlowRule.rate("r", 50).queueing(Duration.ofSeconds(5)));
        assertThat(otherThreadsOfThisGroup()).isEmpty();

        long start = System.nanoTime();
        assertThat(passed(3, "r")).isEqualTo(3);
        CompletableFuture.allOf(queue(), queue(), queue()).join();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
        engine.close();
        assertThat(otherThreadsOfThisGroup()).isEmpty();
    }

    @Test
    void aWeightIsChargedForwardAlsoAmongOtherKeys() {
        load(ParamFlowRule.rate("r", 10, Duration.ofSeconds(1)).perArgument(0).queueing(Duration.ofMillis(500)));
        int permits = 0;
        for (int i = 0; i < 300; i++) {
            permits +=
                    engine.admit(EntryRequest.of("r").count(100).args("heavy")).isCompletedExceptionally() ? 0 : 100;
            for (int other = 0; other < 20; other++) {
                assertThat(engine.admit(EntryRequest.of("r").args(i * 20 + other)))
                        .isCompleted();
            }
            advance(200);
        }

        // The seventh call is waiting for its turn at 60 s.
        assertThat(permits).isEqualTo(700);
    }

    @ParameterizedTest
    @ValueSource(ints = {6000, 1_000_000})
    void aHeavyCallIsPaidForHoweverLongTheQueueWasIdle(int weight) {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMillis(500)));
        passed(1, "r");
        advance(600_000);

        assertThat(engine.admit(EntryRequest.of("r").count(weight))).isCompleted();
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofMillis(weight * 100L - 500));
    }

    @Test
    void theTurnsOfWaitersThatCancelComeBackInWhateverOrder() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofMinutes(10)));
        passed(1, "r");
        List<CompletableFuture<AsyncEntry>> waiters =
                Stream.generate(this::queue).limit(6000).collect(Collectors.toList());
        CompletableFuture<AsyncEntry> last = waiters.remove(5999);
        Collections.shuffle(waiters, new Random(1));
        waiters.forEach(waiter -> waiter.cancel(false));

        assertThat(passed(3, "r")).isEqualTo(3);
        assertThat(Duration.ofNanos(time.nanoTime())).isEqualTo(Duration.ofMillis(300));
        assertThat(last).isNotDone();
    }

    @Test
    void aHeavyCallDoesNotSqueezeIntoAGapThatIsTooShort() {
        load(FlowRule.rate("r", 10).queueing(Duration.ofSeconds(9)));
        List.of(queue(), queue(), queue()).get(1).cancel(false);
        CompletableFuture<AsyncEntry> heavy = engine.admit(EntryRequest.of("r").count(2));
        CompletableFuture<AsyncEntry> light = queue();

        advance(100);
        assertThat(light).isCompleted();
        advance(199);
        assertThat(heavy).isNotDone();
        advance(1);
        assertThat(heavy).isCompleted();
    }
}
