package io.sentinel.spring.annotation;

import io.sentinel.block.BlockException;
import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.RemoteCall;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/** Runs a method that returns a stage in attempts, and cancels the stage of one whose time is up. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks complete the result, which the caller holds.
final class StageAttempts {

    private final MethodAttempts attempts;
    private final Supplier<CompletableFuture<@Nullable Object>> method;
    private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();

    /** A retry runs on a thread of the engine's, which gets the caller's class loader and decorated thread-locals. */
    private final Runnable retry;

    private final Thread caller = Thread.currentThread();
    private volatile boolean returned;

    StageAttempts(
            MethodAttempts attempts, Supplier<CompletableFuture<@Nullable Object>> method, TaskDecorator decorator) {
        this.attempts = attempts;
        this.method = method;
        ClassLoader callersLoader = caller.getContextClassLoader();
        Runnable decorated = attempts.mayRetry() ? decorator.decorate(this::attempt) : this::attempt;
        this.retry = () -> StageCall.runWith(callersLoader, decorated);
    }

    CompletableFuture<@Nullable Object> start() {
        attempt();
        returned = true;
        return result;
    }

    private void attempt() {
        long nanos;
        try {
            nanos = attempts.begin();
        } catch (BlockException refusal) {
            result.completeExceptionally(refusal);
            return;
        }
        CompletableFuture<?> due = nanos == Attempt.NO_TIMEOUT
                ? new CompletableFuture<>()
                : attempts.outbound().after(nanos);
        CompletableFuture<@Nullable Object> work = method.get();
        AtomicBoolean decided = new AtomicBoolean();
        StageCall.onEnd(work, (value, thrown) -> {
            due.cancel(false);
            if (!decided.compareAndSet(false, true)) {
                return;
            }
            if (thrown == null) {
                attempts.succeeded();
                result.complete(value);
            } else {
                failed(thrown);
            }
        });
        due.thenRun(() -> {
            if (decided.compareAndSet(false, true)) {
                work.cancel(true);
                failed(attempts.expired(nanos));
            }
        });
        StageCall.onEnd(result, (value, thrown) -> {
            attempts.cancelled();
            work.cancel(true);
        });
    }

    private void failed(Throwable thrown) {
        long delay = result.isDone() ? RemoteCall.NO_RETRY : attempts.failed(StageCall.unwrap(thrown), true);
        if (delay == RemoteCall.NO_RETRY) {
            result.completeExceptionally(thrown);
            return;
        }
        CompletableFuture<?> pause = attempts.outbound().after(delay);
        StageCall.onEnd(result, (value, cancelled) -> pause.cancel(false));
        // If the pause is over already the retry runs right here, where a decorator's clean-up would harm the caller.
        pause.thenRun(() ->
                        (caller.equals(Thread.currentThread()) && !returned ? (Runnable) this::attempt : retry).run())
                .exceptionally(decoratorFault -> {
                    result.completeExceptionally(StageCall.unwrap(decoratorFault));
                    return null;
                });
    }
}
