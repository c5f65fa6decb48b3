package io.sentinel.reactor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Sentinel;
import io.sentinel.annotation.SentinelResource;
import io.sentinel.rule.CallRule;
import io.sentinel.spring.annotation.EnableSentinelResource;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class PublisherAttemptsTest {

    private final ManualTimeSource time = new ManualTimeSource();
    private final Sentinel sentinel = Sentinel.builder().timeSource(time).build();
    private final AnnotationConfigApplicationContext application = new AnnotationConfigApplicationContext();
    private final AtomicInteger subscriptions = new AtomicInteger();
    private final AtomicInteger cancellations = new AtomicInteger();
    private Work work;

    @EnableSentinelResource
    static class Enabled {}

    static class Work {

        @SentinelResource("work")
        public Mono<String> one(Mono<String> body) {
            return body;
        }

        @SentinelResource("work")
        public Flux<String> many(Flux<String> body) {
            return body;
        }
    }

    @BeforeEach
    void start() {
        application.registerBean(Sentinel.class, () -> sentinel);
        application.registerBean("mono", ReactorReturnTypeAdapter.class, () -> ReactorReturnTypeAdapter.MONO);
        application.registerBean("flux", ReactorReturnTypeAdapter.class, () -> ReactorReturnTypeAdapter.FLUX);
        application.register(Enabled.class, Work.class);
        application.refresh();
        work = application.getBean(Work.class);
        sentinel.rules()
                .load(new CallRule("work").setTimeoutMs(200L).setMaxAttempts(2).setIdempotent(true));
    }

    @AfterEach
    void close() {
        assertThat(sentinel.statistics().resource("work").inFlight()).isZero();
        application.close();
    }

    private Flux<String> watched(Flux<String> body) {
        return body.doOnSubscribe(each -> subscriptions.incrementAndGet()).doOnCancel(cancellations::incrementAndGet);
    }

    @Test
    void aTimeOutCancelsEachAttemptOfAMonoAndIsOneFailure() {
        CompletableFuture<String> result =
                work.one(watched(Flux.never()).next()).toFuture();

        time.advance(Duration.ofMillis(500));

        assertThatThrownBy(() -> result.getNow(null)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(cancellations).hasValue(2);
        assertThat(sentinel.statistics().resource("work").lastMinute().failed()).isOne();
    }

    @Test
    void aFluxThatFailsBeforeItsFirstValueIsTriedAgain() {
        Flux<String> flaky = Flux.defer(
                () -> subscriptions.incrementAndGet() == 1 ? Flux.error(new IOException()) : Flux.just("a", "b"));
        CompletableFuture<List<String>> result = work.many(flaky).collectList().toFuture();

        time.advance(Duration.ofMillis(100));

        assertThat(result).isCompletedWithValue(List.of("a", "b"));
    }

    @Test
    void aFluxThatHasEmittedIsCancelledAndNotTriedAgain() {
        CompletableFuture<List<String>> result = work.many(
                        watched(Flux.just("a").concatWith(Flux.never())))
                .collectList()
                .toFuture();

        time.advance(Duration.ofMillis(500));

        assertThatThrownBy(() -> result.getNow(null)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(subscriptions).hasValue(1);
        assertThat(cancellations).hasValue(1);
    }
}
