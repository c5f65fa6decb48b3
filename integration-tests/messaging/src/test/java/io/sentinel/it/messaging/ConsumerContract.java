package io.sentinel.it.messaging;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spring.messaging.MessageGuard;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * What holds for every kind of consumer. Each has its retries and a dead-letter queue set up, so a refusal that reached
 * its error handling would show there.
 */
@Execution(ExecutionMode.CONCURRENT)
abstract class ConsumerContract extends Consumers {

    /** The listener of the last one takes batches of 30 messages or more. */
    static final List<String> CASES = List.of("burst", "queue", "outage", "inner", "restart", "batch");

    /** How often a message that fails is tried before it becomes a dead letter. */
    abstract int attempts();

    abstract void stop(String destination) throws Exception;

    abstract void start(String destination);

    String destination(String name) {
        return name;
    }

    @Test
    void aBurstIsSpreadOutAndEachMessageIsHandledOnce() throws Exception {
        String name = destination("burst");
        shop().limit(resource(name), FlowRule.rate(resource(name), 0));
        send(name, 1000);
        awaitPause(name, 0);

        long start = System.nanoTime();
        shop().limit(resource(name), FlowRule.rate(resource(name), 200));

        assertEachSavedOnceInOrder(name, 1000);
        Duration taken = Duration.ofNanos(System.nanoTime() - start);
        System.out.println(resource(name) + " took " + taken.toMillis() + " ms");
        assertThat(taken).isGreaterThan(Duration.ofMillis(3900));
        assertThat(shop().counts(resource(name)).passed()).isEqualTo(1000);
        assertThat(shop().counts(resource(name)).refused()).isZero();
    }

    @Test
    void aQueueingRuleHoldsAMessageBeyondItsLongestWait() throws Exception {
        String name = destination("queue");
        eventually(() -> assertThat(shop().bean(MessageGuard.class).names()).contains(resource(name)));
        shop().limit(resource(name), FlowRule.rate(resource(name), 4).queueing(Duration.ofMillis(150)));

        long start = System.nanoTime();
        send(name, 6);

        assertEachSavedOnceInOrder(name, 6);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1200));
    }

    @Test
    void failuresReachTheErrorHandlerUntilTheBreakerOpensAndPausesConsumption() throws Exception {
        String name = destination("outage");
        DegradeRule breaker = DegradeRule.errorCount(resource(name), 2 * attempts() - 1);
        breaker.setMinRequestAmount(1);
        breaker.setStatIntervalMs(100_000);
        breaker.setTimeWindow(3600);
        shop().limit(resource(name), breaker);

        send(name, List.of(name + "/bad", name + "/bad"));
        eventually(() -> assertThat(deadLetters(name)).isEqualTo(2));
        send(name, 20);
        awaitPause(name, 0.5);
        assertThat(Orders.saved(name)).isEmpty();
        shop().lift(resource(name));

        eventually(() -> assertThat(Orders.saved(name)).isEqualTo(numbers(20)));
        assertThat(deadLetters(name)).isEqualTo(2);
    }

    @Test
    void aRefusalInsideTheListenerUsesNoRetryAndSurvivesARestart() throws Exception {
        String name = destination("inner");
        String database = "database:" + name;
        shop().limit(database, FlowRule.rate(database, 0));

        send(name, 20);
        eventually(() -> assertThat(shop().counts(database).refused()).isGreaterThan(attempts() + 1));
        stop(name);
        shop().lift(database);
        start(name);

        assertEachSavedOnceInOrder(name, 20);
    }

    @Test
    void aStopEndsTheWaitAndTheMessageComesAgain() throws Exception {
        String name = destination("restart");
        shop().limit(resource(name), FlowRule.rate(resource(name), 5, Duration.ofHours(1)));

        send(name, 20);
        awaitSaved(name, 5);
        awaitPause(name, 0.2);
        stop(name);
        shop().lift(resource(name));
        assertThat(Orders.saved(name)).isEqualTo(numbers(5));
        start(name);

        assertEachSavedOnceInOrder(name, 20);
    }

    @Test
    void aBatchWeighsItsSizeEvenAboveTheLimit() throws Exception {
        String name = destination("batch");
        stop(name);
        send(name, 60);
        shop().limit(resource(name), FlowRule.rate(resource(name), 20));

        long start = System.nanoTime();
        start(name);

        assertEachSavedOnceInOrder(name, 60);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1900));
        assertThat(shop().counts(resource(name)).passed()).isEqualTo(60);
        assertThat(Orders.largestBatch(name)).isGreaterThan(20);
    }
}
