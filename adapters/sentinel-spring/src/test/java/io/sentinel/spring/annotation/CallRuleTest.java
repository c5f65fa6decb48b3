package io.sentinel.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.annotation.SentinelResource;
import io.sentinel.rule.CallRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class CallRuleTest extends GuardedBeans {

    private final AtomicInteger runs = new AtomicInteger();
    private final List<CompletableFuture<String>> stages = new ArrayList<>();

    static class Work {

        @SentinelResource(value = "work", fallback = "lastKnown", exceptionsToIgnore = IllegalArgumentException.class)
        public String now(Supplier<String> body) {
            return body.get();
        }

        String lastKnown(Supplier<String> body, Throwable failure) {
            return failure.getMessage();
        }

        @SentinelResource("work")
        public CompletableFuture<String> later(Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @SentinelResource("work")
        public Future<String> plain(Future<String> task) {
            return task;
        }
    }

    private Work workWith(CallRule rule) {
        sentinel.rules().load(rule);
        return start(Work.class);
    }

    private static CallRule threeAttempts() {
        return new CallRule("work").setMaxAttempts(3).setIdempotent(true);
    }

    private String failing() {
        throw new IllegalStateException("attempt " + runs.incrementAndGet());
    }

    private CompletableFuture<String> pending() {
        stages.add(new CompletableFuture<>());
        return stages.get(stages.size() - 1);
    }

    @Test
    void allAttemptsAreOneCallAndTheFallbackSeesTheLast() {
        assertThat(workWith(threeAttempts()).now(this::failing)).isEqualTo("attempt 3");

        assertThat(counts("work").passed()).isOne();
        assertThat(counts("work").failed()).isOne();
    }

    @Test
    void aMethodIsRunOnceUnlessTheRuleCallsItIdempotent() {
        assertThat(workWith(new CallRule("work").setMaxAttempts(3)).now(this::failing))
                .isEqualTo("attempt 1");
    }

    @Test
    void anIgnoredExceptionIsNotRetried() {
        Work work = workWith(threeAttempts());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> work.now(() -> {
                    runs.incrementAndGet();
                    throw new IllegalArgumentException();
                }));

        assertThat(runs).hasValue(1);
    }

    @Test
    void theTimeOutOfABlockingMethodIsTheDeadlineOfItsCalls() {
        Work work = workWith(new CallRule("work").setTimeoutMs(200L));

        assertThat(work.now(() -> sentinel.outbound().remainingNanos(null).orElseThrow() + " ns"))
                .isEqualTo("200000000 ns");
    }

    @Test
    void aTimeOutCancelsTheStageAndIsAFailure() {
        CompletableFuture<String> result =
                workWith(new CallRule("work").setTimeoutMs(200L)).later(this::pending);

        time.advance(Duration.ofMillis(199));
        assertThat(result).isNotDone();
        time.advance(Duration.ofMillis(1));

        assertThatThrownBy(() -> result.getNow(null)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(stages.get(0)).isCancelled();
        assertThat(counts("work").failed()).isOne();
        assertThat(inFlight("work")).isZero();
    }

    @Test
    void aStageThatTimedOutIsTriedAgain() {
        CompletableFuture<String> result =
                workWith(threeAttempts().setTimeoutMs(200L)).later(this::pending);

        time.advance(Duration.ofMillis(300));
        stages.get(1).complete("second");

        assertThat(result).isCompletedWithValue("second");
        assertThat(counts("work").failed()).isZero();
    }

    @Test
    void cancellingTheResultEndsTheAttempts() {
        CompletableFuture<String> result =
                workWith(threeAttempts().setTimeoutMs(200L)).later(this::pending);

        result.cancel(true);
        time.advance(Duration.ofSeconds(1));

        assertThat(stages).singleElement().matches(CompletableFuture::isCancelled);
        assertThat(inFlight("work")).isZero();
    }

    @Test
    void aTimeOutCancelsAPlainFuture() {
        Future<String> task =
                workWith(new CallRule("work").setTimeoutMs(200L)).plain(new FutureTask<>(() -> "never run"));

        time.advance(Duration.ofMillis(200));

        assertThat(task).isCancelled();
    }
}
