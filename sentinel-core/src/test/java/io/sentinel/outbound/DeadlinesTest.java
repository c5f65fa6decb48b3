package io.sentinel.outbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.Scope;
import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.OutboundEvent.Kind;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.ServerQueue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeadlinesTest extends OutboundTest {

    private long millisLeft(AsyncEntry entry) {
        return engine.outbound().remainingNanos(entry.getAsyncContext()).orElse(-MILLISECOND) / MILLISECOND;
    }

    private static EntryRequest within(AsyncEntry request, String resource) {
        return EntryRequest.of(resource).context(request.getAsyncContext());
    }

    private static String limitOf(BlockException refusal) {
        return ((SystemBlockException) refusal).getLimitType();
    }

    @ParameterizedTest
    @CsvSource({"300, 300", "5000, 1000", "'', 1000", "-5, 1000", "1e2, 1000", "99999999999999999999, 1000", "٣, 1000"})
    void aCallerCanShortenTheDeadlineAndNothingElse(String header, long expected) {
        configure(settings -> settings.deadline(Duration.ofSeconds(1)));

        assertThat(millisLeft(arrive(Map.of("sentinel-timeout", header)))).isEqualTo(expected);
    }

    @Test
    void aMessageThatNobodyWaitsForGetsNoDeadlineByDefault() {
        configure(settings -> settings.deadline(Duration.ofSeconds(1)));

        assertThat(millisLeft(engine.asyncEntry(inbound("orders").deferrable())))
                .isEqualTo(-1);
    }

    @Test
    void anEstimatedWaitForTheServerRefusesNothingWhileNothingIsShed() {
        rebuild(builder -> builder.adaptive(true)
                .outbound(OutboundSettings.builder().all(true).build()));
        engine.adaptiveLimits().watch(new ServerQueue() {
            @Override
            public int waiting() {
                return 0;
            }

            @Override
            public int threads() {
                return 4;
            }

            @Override
            public long delayNanos() {
                return 900 * MILLISECOND;
            }
        });

        assertThat(millisLeft(arriveWithin(500))).isEqualTo(500);
    }

    @Test
    void aProtocolsOwnDeadlineCounts() {
        assertThat(millisLeft(engine.asyncEntry(inbound("r").timeout(Duration.ofMillis(70)))))
                .isEqualTo(70);
        assertThat(millisLeft(engine.asyncEntry(inbound("r").timeout(Duration.ofDays(1_000_000)))))
                .isEqualTo(-1);
        assertThat(limitOf(refusal(inbound("r").timeout(Duration.ofMillis(-1)))))
                .isEqualTo("deadline");
    }

    @Test
    void whatIsLeftBoundsEveryCallAndTravelsToOurServicesOnly() {
        configure(settings -> settings.ownHosts(List.of("*.Internal", "billing")));
        AsyncEntry request = arriveWithin(500);
        advance(120);
        Context nested = engine.asyncEntry(within(request, "step")).getAsyncContext();
        Function<String, RemoteCall> host = name -> engine.outbound().callHost(name, "r", nested, true);

        assertThat(headersOf(read(request))).containsExactly(Map.entry("sentinel-timeout", "380"));
        assertThat(headersOf(host.apply("a.internal:8080"))).containsKey("sentinel-timeout");
        assertThat(headersOf(host.apply("BILLING"))).containsKey("sentinel-timeout");
        assertThat(headersOf(host.apply("notinternal"))).isEmpty();
        assertThat(headersOf(host.apply("billing.example.com"))).isEmpty();
        assertThat(host.apply("example.com").begin(null).timeoutNanos()).isEqualTo(380 * MILLISECOND);
    }

    @Test
    void workWhoseCallerHasGivenUpIsRefusedBeforeItStarts() {
        AsyncEntry request = arriveWithin(100);
        advance(99);
        assertThat(refusal(within(request, "step"))).isNull();
        advance(1);

        assertThat(limitOf(refusal(within(request, "step")))).isEqualTo("deadline");
        assertThatThrownBy(() -> read(request).begin("i0")).isInstanceOf(SystemBlockException.class);
        assertThatThrownBy(() -> arriveWithin(0)).isInstanceOf(SystemBlockException.class);
        try (Scope scope = request.getAsyncContext().open()) {
            assertThatThrownBy(() -> engine.entry("plain")).isInstanceOf(SystemBlockException.class);
        }
        assertThat(subjectsOf(Kind.DEADLINE_EXPIRED)).containsExactly("step", "GET:/items", "/shop", "plain");
        assertThat(engine.outbound().status().expiredDeadlines()).isEqualTo(4);
    }

    @Test
    void workThatGoesOnAfterTheAnswerHasNoDeadline() {
        AsyncEntry request = arriveWithin(100);
        request.exit();
        advance(200);

        assertThat(refusal(within(request, "background"))).isNull();
        assertThat(read(request).begin("i0").timeoutNanos()).isEqualTo(Attempt.NO_TIMEOUT);
    }

    @Test
    void aQueueDoesNotHoldACallPastItsDeadlineAndGetsItsPlaceBack() {
        load(FlowRule.rate("queue", 10).setControlBehavior(2).setMaxQueueingTimeMs(5000));
        hold("queue");

        assertThat(limitOf(refusal(within(arriveWithin(50), "queue")))).isEqualTo("deadline");
        assertThat(engine.admit(within(arriveWithin(50), "queue"))).isCompletedExceptionally();
        assertThat(time.nanoTime()).isZero();
        assertThat(refusal(within(arriveWithin(150), "queue"))).isNull();
        assertThat(time.nanoTime()).isEqualTo(100 * MILLISECOND);
    }

    private CircuitBreaker.State afterTimeOutsAt(long deadline) {
        load(DegradeRule.errorCount("db", 3));
        for (int i = 0; i < 3; i++) {
            AsyncEntry quick = engine.asyncEntry(within(arriveWithin(1000), "db"));
            advance(20);
            quick.exit();
        }
        List<AsyncEntry> calls = IntStream.range(0, 20)
                .mapToObj(i -> engine.asyncEntry(within(arriveWithin(deadline), "db")))
                .toList();
        advance(deadline);
        calls.forEach(call -> call.end(Outcome.FAILURE));
        return engine.breakers("db").get(0).currentState();
    }

    @ParameterizedTest
    @CsvSource({"1, CLOSED", "10, CLOSED", "200, CLOSED", "1000, OPEN"})
    void aShortDeadlineCannotOpenABreakerThoughAHangDoes(long deadline, CircuitBreaker.State expected) {
        assertThat(afterTimeOutsAt(deadline)).isEqualTo(expected);
    }

    @Test
    void ourOwnDeadlineIsAFairTimeHoweverShort() {
        configure(settings -> settings.deadline(Duration.ofMillis(100)));

        assertThat(afterTimeOutsAt(100)).isEqualTo(CircuitBreaker.State.OPEN);
    }

    @Test
    void aFailureBeforeTheDeadlineCounts() {
        engine.asyncEntry(within(arriveWithin(50), "db")).end(Outcome.FAILURE);

        assertThat(engine.statistics().totals("db").counts().failed()).isEqualTo(1);
    }

    @Test
    void withItsSwitchOffNoDeadlineIsRead() {
        configure(settings -> settings.deadlines(false).deadline(Duration.ofSeconds(1)));

        assertThat(millisLeft(arriveWithin(0))).isEqualTo(-1);
    }

    @Test
    void aTimerFollowsTheEnginesClock() {
        CompletableFuture<Void> due = engine.outbound().after(30 * MILLISECOND);
        advance(29);
        assertThat(due).isNotDone();
        advance(1);
        assertThat(due).isCompleted();
    }
}
