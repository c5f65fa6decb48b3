package io.sentinel.reactor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.block.AuthorityException;
import io.sentinel.block.FlowException;
import io.sentinel.block.ParamFlowException;
import io.sentinel.metric.Counts;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.Outcome;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(60)
class SentinelReactorTransformerTest {

    private final ManualTimeSource time = new ManualTimeSource();
    private final Sentinel sentinel =
            Sentinel.builder().timeSource(time).build().register();

    @AfterEach
    void close() {
        sentinel.close();
    }

    private static <T> SentinelReactorTransformer<T> guard(String resource) {
        return new SentinelReactorTransformer<>(resource);
    }

    /** In flight, passed, completed and failed. */
    private List<Long> counts(String resource) {
        Traffic traffic = sentinel.statistics().resource(resource);
        Counts counts = traffic.lastMinute();
        return List.of(traffic.inFlight(), counts.passed(), counts.completed(), counts.failed());
    }

    @Test
    void aRefusedSourceIsNeverSubscribedTo() {
        sentinel.rules().load(FlowRule.rate("prices", 1));
        AtomicInteger runs = new AtomicInteger();
        Mono<Integer> price = Mono.fromCallable(runs::incrementAndGet);

        Mono<Integer> guarded = price.transform(new SentinelReactorTransformer<>("prices"));

        StepVerifier.create(guarded).expectNext(1).verifyComplete();
        StepVerifier.create(guarded).verifyError(FlowException.class);
        assertThat(runs).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void aRefusalByEitherOfTwoGuardsLeavesNothingInFlight(String closed) {
        sentinel.rules().load(FlowRule.rate(closed, 0));

        StepVerifier.create(Mono.just(1).transform(guard("a")).transform(guard("b")))
                .verifyError(FlowException.class);

        assertThat(counts("a")).containsExactly(0L, 0L, 0L, 0L);
        assertThat(counts("b")).containsExactly(0L, closed.equals("a") ? 1L : 0L, 0L, 0L);
    }

    @Test
    void aMonoEndsBeforeItsValueIsPassedOn() {
        Mono<List<Long>> seen = Mono.just(1).transform(guard("a")).map(value -> counts("a"));

        assertThat(seen.flux().next().block()).containsExactly(0L, 1L, 1L, 0L);
    }

    @Test
    void aRetryFindsTheSlotFree() {
        sentinel.rules().load(FlowRule.concurrency("a", 1));

        StepVerifier.create(Flux.error(new IOException()).transform(guard("a")).retry(2))
                .verifyError(IOException.class);

        assertThat(counts("a")).containsExactly(0L, 3L, 3L, 3L);
    }

    @Test
    void aFluxKeepsItsBackpressureAndACancelledOneIsIgnored() {
        StepVerifier.create(Flux.range(1, 5).transform(guard("a")), 2)
                .expectNext(1, 2)
                .then(() -> assertThat(counts("a")).containsExactly(1L, 1L, 0L, 0L))
                .thenCancel()
                .verify();

        assertThat(counts("a")).containsExactly(0L, 1L, 0L, 0L);
    }

    @Test
    void theJudgeChoosesTheOutcomeAndOneThatThrowsChangesNothing() {
        SentinelReactorTransformer<Integer> judged = SentinelReactorTransformer.<Integer>of(
                        sentinel, () -> EntryRequest.of("a"))
                .judgedBy((value, error) -> error != null ? Outcome.SUCCESS : 1 / value < 0 ? Outcome.FAILURE : null);

        StepVerifier.create(Mono.just(-1).transform(judged)).expectNext(-1).verifyComplete();
        StepVerifier.create(Mono.just(0).transform(judged)).expectNext(0).verifyComplete();
        StepVerifier.create(Mono.<Integer>error(new IOException()).transform(judged))
                .verifyError(IOException.class);

        assertThat(counts("a")).containsExactly(0L, 3L, 3L, 1L);
    }

    @Test
    void theConfigGivesWeightDirectionArgumentsAndOrigin() {
        sentinel.rules()
                .load(
                        ParamFlowRule.rate("a", 3, Duration.ofSeconds(1)).perArgument(0),
                        AuthorityRule.allow("inner", "app"));
        EntryConfig config =
                new EntryConfig("a", EntryType.IN, 2, new Object[] {"key"}, new ContextConfig("job", "app"));
        Mono<Integer> call = Mono.just(1)
                .transform(guard("inner"))
                .subscribeOn(Schedulers.parallel())
                .transform(new SentinelReactorTransformer<>(config));

        StepVerifier.create(call).expectNext(1).verifyComplete();
        StepVerifier.create(call).verifyError(ParamFlowException.class);
        assertThat(sentinel.statistics().inbound().lastMinute().passed()).isEqualTo(2);
    }

    @Test
    void theThreadsContextServesWhereTheSubscriberCarriesNone() {
        sentinel.rules().load(AuthorityRule.allow("a", "app"));
        Mono<Integer> call = Mono.just(1).transform(guard("a"));

        try (Scope scope = Context.of("job", "app").open()) {
            assertThat(call.block()).isOne();
            StepVerifier.create(call.contextWrite(all -> ReactorContexts.put(all, Context.of("job", "other"))))
                    .verifyError(AuthorityException.class);
        }
    }

    @Test
    void aQueuedCallResumesOnTheKindOfThreadThatItCameFrom() {
        sentinel.rules().load(FlowRule.rate("a", 1).queueing(Duration.ofSeconds(5)));
        Mono<Boolean> nonBlocking =
                Mono.fromCallable(Schedulers::isInNonBlockingThread).transform(guard("a"));
        nonBlocking.block();

        CompletableFuture<Boolean> fromPlainThread = nonBlocking.toFuture();
        CompletableFuture<Boolean> fromEventLoop = Mono.fromCallable(nonBlocking::toFuture)
                .subscribeOn(Schedulers.parallel())
                .block();
        assertThat(fromPlainThread).isNotDone();
        assertThat(fromEventLoop).isNotDone();
        time.advance(Duration.ofSeconds(2));

        assertThat(fromPlainThread.join()).isFalse();
        assertThat(fromEventLoop.join()).isTrue();
    }

    private static Flux<Object> missingClass() {
        throw new NoClassDefFoundError("com/example/Missing");
    }

    @Test
    void aJvmErrorWhileSubscribingIsAFailureAndIsThrownOn() {
        Mono<Object> mono = Mono.<Object>fromCallable(() -> missingClass()).transform(guard("a"));
        Flux<Object> flux = Flux.defer(() -> missingClass()).transform(guard("a"));

        assertThatThrownBy(mono::block).isInstanceOf(NoClassDefFoundError.class);
        assertThatThrownBy(flux::blockLast).isInstanceOf(NoClassDefFoundError.class);
        assertThat(counts("a")).containsExactly(0L, 2L, 2L, 2L);
    }

    @Test
    void aJvmErrorAfterAWaitIsSignalled() {
        sentinel.rules().load(FlowRule.rate("a", 1).queueing(Duration.ofSeconds(5)));
        Mono.just(1).transform(guard("a")).block();
        List<CompletableFuture<?>> queued = List.of(
                Mono.<Object>fromCallable(() -> missingClass())
                        .transform(guard("a"))
                        .toFuture(),
                Flux.defer(() -> missingClass())
                        .transform(guard("a"))
                        .collectList()
                        .toFuture(),
                Mono.just(1).transform(guard("a")).map(value -> missingClass()).toFuture(),
                Flux.just(1, 2)
                        .transform(guard("a"))
                        .map(value -> missingClass())
                        .collectList()
                        .toFuture());
        assertThat(queued).noneMatch(CompletableFuture::isDone);

        time.advance(Duration.ofSeconds(4));

        assertThat(queued)
                .allSatisfy(call ->
                        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(NoClassDefFoundError.class));
        assertThat(counts("a")).containsExactly(0L, 5L, 4L, 2L);
    }

    @Test
    void aJvmErrorAtALaterRequestIsAFailure() {
        BaseSubscriber<Object> subscriber = new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {}
        };
        Flux.range(1, 5)
                .<Object>map(value -> missingClass())
                .transform(guard("a"))
                .subscribe(subscriber);

        assertThatThrownBy(() -> subscriber.request(1)).isInstanceOf(NoClassDefFoundError.class);
        assertThat(counts("a")).containsExactly(0L, 1L, 1L, 1L);
    }

    @Test
    void aJvmErrorInTheSubscriberFreesTheSlotAndIsNoFailure() {
        Sinks.Many<Integer> source = Sinks.many().multicast().directBestEffort();
        source.asFlux().transform(guard("a")).subscribe(value -> missingClass());

        assertThatThrownBy(() -> source.tryEmitNext(1)).isInstanceOf(NoClassDefFoundError.class);
        assertThat(counts("a")).containsExactly(0L, 1L, 0L, 0L);
    }

    @Test
    void aSubscriptionThatDiedUpstreamAndThatNobodyHoldsFreesItsSlot() throws InterruptedException {
        Disposable alive = Mono.never().transform(guard("b")).subscribe();
        CompletableFuture<Integer> source = new CompletableFuture<>();
        Mono.fromFuture(source)
                .<Object>map(value -> missingClass())
                .transform(guard("a"))
                .subscribe();
        source.complete(1);

        // The time-out fails the test if the entry stays open.
        while (counts("a").get(0) != 0) {
            System.gc();
            TimeUnit.MILLISECONDS.sleep(10);
        }
        assertThat(counts("b").get(0)).isOne();
        alive.dispose();
    }

    @Test
    void aCancellationThatRacesWithTheEndOfAWaitLeaksNothing() throws InterruptedException {
        sentinel.rules().load(FlowRule.rate("a", 1).queueing(Duration.ofSeconds(5)));
        Mono<Object> call = Mono.never().transform(guard("a"));

        for (int i = 0; i < 1000; i++) {
            call.subscribe().dispose();
            Disposable queued = call.subscribe();
            CountDownLatch cancelled = new CountDownLatch(1);
            Schedulers.parallel().schedule(() -> {
                queued.dispose();
                cancelled.countDown();
            });
            time.advance(Duration.ofSeconds(3));
            cancelled.await();
        }

        // The time-out fails the test if an entry stays open.
        while (counts("a").get(0) != 0) {
            TimeUnit.MILLISECONDS.sleep(1);
        }
        assertThat(counts("a").get(2)).isZero();
    }
}
