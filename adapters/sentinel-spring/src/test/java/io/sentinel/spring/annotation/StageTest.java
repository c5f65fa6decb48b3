package io.sentinel.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Context;
import io.sentinel.Scope;
import io.sentinel.annotation.SentinelResource;
import io.sentinel.block.FlowException;
import io.sentinel.metric.Counts;
import io.sentinel.rule.FlowRule;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.task.TaskDecorator;

@Timeout(30)
@SuppressWarnings("FutureReturnValueIgnored") // Some calls are only made to use up a permit.
class StageTest extends GuardedBeans {

    private final CompletableFuture<String> work = new CompletableFuture<>();

    static class Service {
        @SentinelResource(value = "r", fallback = "fallback", exceptionsToIgnore = IllegalArgumentException.class)
        CompletionStage<String> handled(Supplier<CompletionStage<String>> body) {
            return body.get();
        }

        @SentinelResource("r")
        CompletableFuture<String> plain(Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @SentinelResource(value = "r", defaultFallback = "throwing")
        CompletableFuture<String> badlyHandled(CompletableFuture<String> work) {
            return work;
        }

        @SentinelResource("r")
        Future<String> loosely(CompletableFuture<String> work) {
            return work;
        }

        @SentinelResource(value = "r", defaultFallback = "nothing")
        Supplier<String> lazily() {
            return () -> "ran";
        }

        CompletableFuture<String> fallback(Supplier<CompletionStage<String>> body, Throwable thrown) {
            return CompletableFuture.completedFuture(
                    thrown.getClass().getSimpleName() + Context.current().getOrigin());
        }

        CompletableFuture<String> throwing() throws IOException {
            throw new IOException("from the handler");
        }

        Supplier<String> nothing() {
            return () -> "nothing";
        }
    }

    @Test
    void theEntryLastsUntilTheStageCompletes() {
        CompletableFuture<String> result = start(Service.class).plain(() -> work);
        assertThat(inFlight("r")).isEqualTo(1);
        assertThat(Context.current()).isNull();

        time.advance(Duration.ofMillis(250));
        work.complete("done");

        assertThat(result).isCompletedWithValue("done");
        assertThat(inFlight("r")).isZero();
        assertThat(counts("r").averageLatency()).isEqualTo(Duration.ofMillis(250));
    }

    @Test
    void aLateFailureIsCountedAndItsFallbackRunsInTheCallersContext() {
        Service service = start(Service.class);
        CompletionStage<String> result;
        try (Scope scope = Context.of("web", " for mobile").open()) {
            result = service.handled(() -> work.thenApply(String::trim).minimalCompletionStage());
        }

        work.completeExceptionally(new IOException());

        assertThat(result).isCompletedWithValue("IOException for mobile");
        assertThat(counts("r").failed()).isEqualTo(1);
    }

    @Test
    void aLateExceptionThatIsIgnoredIsPassedOnUncounted() {
        CompletionStage<String> result = start(Service.class).handled(() -> work.thenApply(String::trim));

        work.completeExceptionally(new IllegalArgumentException());

        assertThatThrownBy(result.toCompletableFuture()::join).hasCauseInstanceOf(IllegalArgumentException.class);
        assertThat(counts("r").failed()).isZero();
    }

    @Test
    void refusalsAndEarlyExceptionsArriveThroughTheStage() {
        Service service = start(Service.class);
        assertThatThrownBy(service.plain(() -> {
                    throw new IllegalStateException();
                })::join)
                .hasCauseInstanceOf(IllegalStateException.class);
        assertThat(service.plain(() -> null)).isNull();
        assertThat(inFlight("r")).isZero();

        refuse("r");

        assertThatThrownBy(service.plain(() -> work)::join).hasCauseInstanceOf(FlowException.class);
        assertThat(service.handled(() -> work)).isCompletedWithValue("FlowException");
        assertThatThrownBy(service.badlyHandled(work)::join).hasRootCauseMessage("from the handler");
    }

    @Test
    void cancellingEitherEndIsNeitherSuccessNorFailureAndGetsNoFallback() {
        Service service = start(Service.class);
        service.handled(() -> work).toCompletableFuture().cancel(true);
        assertThat(work).isCancelled();

        assertThat(service.handled(() -> work)).isCancelled();
        assertThat(counts("r")).extracting(Counts::passed, Counts::completed).containsExactly(2L, 0L);
        assertThat(inFlight("r")).isZero();
    }

    @Test
    void aCallersTimeOutEndsWorkThatWouldNeverComplete() {
        start(Service.class).plain(() -> work).completeExceptionally(new TimeoutException());

        assertThat(work).isCompletedExceptionally();
        assertThat(inFlight("r")).isZero();
        assertThat(counts("r").failed()).isEqualTo(1);
    }

    @Test
    void aStageBehindAnotherDeclaredTypeIsFollowedAndHandedOnAsItIs() {
        assertThat(start(Service.class).loosely(work)).isSameAs(work);
        assertThat(inFlight("r")).isEqualTo(1);

        work.completeExceptionally(new IOException());

        assertThat(counts("r").failed()).isEqualTo(1);
    }

    @Test
    void aFailureWhoseMessageThrowsStillEndsTheCallAndGetsItsFallback() {
        CompletionStage<String> result = start(Service.class).handled(() -> work);

        work.completeExceptionally(new Unreadable());

        assertThat(result).isCompletedWithValue("Unreadable");
        assertThat(counts("r").failed()).isEqualTo(1);
    }

    @SuppressWarnings("serial")
    private static final class Unreadable extends RuntimeException {
        @Override
        public String getMessage() {
            throw new IllegalStateException();
        }
    }

    @Test
    void aCallThatFollowsOnTheStageFindsTheSlotFree() {
        sentinel.rules().load(FlowRule.concurrency("r", 1));
        Service service = start(Service.class);
        CompletableFuture<String> both = service.plain(() -> work).thenCompose(first -> service.plain(() -> work));

        work.complete("done");

        assertThat(both).isCompletedWithValue("done");
    }

    @Aspect
    @EnableAspectJAutoProxy
    static class Audit {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @Before("execution(* plain(..))")
        public void before(JoinPoint point) {
            seen.add(point.getSignature().getName());
        }
    }

    @Test
    void aQueuedCallReturnsAtOnceAndRunsLaterWithTheCallersSurroundings() {
        ThreadLocal<String> user = new ThreadLocal<>();
        context.registerBean(TaskDecorator.class, () -> task -> {
            String captured = user.get();
            return () -> {
                user.set(captured);
                task.run();
                user.remove();
            };
        });
        Service service = queueing(start(Service.class, Audit.class));
        user.set("mobile");

        CompletableFuture<String> result = service.plain(() -> CompletableFuture.completedFuture(user.get() + " in "
                + Context.current().getCurEntry().getResourceWrapper().getName()));
        user.remove();

        assertThat(time.nanoTime()).isZero();
        assertThat(result).isNotDone();
        time.advance(Duration.ofSeconds(1));
        assertThat(result.join()).isEqualTo("mobile in r");
        assertThat(context.getBean(Audit.class).seen).hasSize(2);
    }

    @Test
    void aCallCancelledInTheQueueNeverRuns() {
        Service service = queueing(start(Service.class));

        service.plain(() -> work).cancel(false);
        time.advance(Duration.ofSeconds(1));

        assertThat(counts("r").passed()).isEqualTo(1);
        assertThat(inFlight("r")).isZero();
    }

    @Test
    void aFaultyTaskDecoratorFailsTheCallAndLeavesNothingInFlight() {
        context.registerBean(TaskDecorator.class, () -> task -> {
            throw new IllegalStateException("no context");
        });

        CompletableFuture<String> result = queueing(start(Service.class)).plain(() -> work);
        time.advance(Duration.ofSeconds(1));

        assertThatThrownBy(result::join).hasRootCauseMessage("no context");
        assertThat(inFlight("r")).isZero();
    }

    static class SupplierAdapter implements ReturnTypeAdapter {
        @Override
        public boolean supports(Class<?> returnType) {
            return returnType == Supplier.class;
        }

        @Override
        public Supplier<Object> guard(GuardedCall call) {
            return () -> {
                try {
                    return ((Supplier<?>) new BlockingAdapter().guard(call)).get();
                } catch (Throwable thrown) {
                    throw new AssertionError(thrown);
                }
            };
        }
    }

    @Test
    void anAdapterBeanGuardsAFurtherTypeEachTimeItIsUsed() {
        sentinel.rules().load(FlowRule.rate("r", 2));
        Supplier<String> lazy = start(Service.class, SupplierAdapter.class).lazily();

        assertThat(Stream.generate(lazy).limit(3)).containsExactly("ran", "ran", "nothing");
    }

    private Service queueing(Service service) {
        sentinel.rules().load(FlowRule.rate("r", 1).queueing(Duration.ofSeconds(5)));
        service.plain(() -> CompletableFuture.completedFuture("first"));
        return service;
    }
}
