package io.sentinel.spring.annotation;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.Scope;
import io.sentinel.block.BlockException;
import io.sentinel.spi.Outcome;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/**
 * Follows one call from its admission to the end of its stage. The caller holds {@link #result}, through which every
 * refusal and failure arrives. What the caller does to it, a cancellation or a time-out, is passed on to the stage that
 * it stands for, as if the caller held that one.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks complete the result, which the caller holds.
final class StageCall {

    private final GuardedCall call;
    private final TaskDecorator decorator;
    private final Context callersContext = Objects.requireNonNullElse(Context.current(), Context.none());
    private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    private volatile boolean handled;

    StageCall(GuardedCall call, TaskDecorator decorator) {
        this.call = call;
        this.decorator = decorator;
    }

    @Nullable
    CompletionStage<?> start() {
        CompletableFuture<AsyncEntry> admission =
                call.hasOwnThread() ? awaitAdmission() : call.sentinel().admit(call.request());
        if (!admission.isDone()) {
            onEnd(result, (value, thrown) -> admission.cancel(false));
            runAfter(admission);
        } else if (admission.isCompletedExceptionally()) {
            run(admission);
        } else {
            return runAtOnce(admission.join());
        }
        return result;
    }

    /**
     * The caller gets what the method returned if that needs no following. An open stage is not handed on, because it runs
     * its callbacks last to first: the caller's next call would find the slot still taken.
     */
    private @Nullable CompletionStage<?> runAtOnce(AsyncEntry entry) {
        CompletionStage<?> own = proceed(entry);
        CompletableFuture<@Nullable Object> work = futureOf(own);
        boolean done = work.isDone();
        follow(entry, work);
        return done && !handled ? own : result;
    }

    private @Nullable CompletionStage<?> proceed(AsyncEntry entry) {
        return stageOf(() -> {
            MethodAttempts attempts = call.attempts(entry);
            return attempts == null
                    ? call.proceed(entry)
                    : new StageAttempts(attempts, () -> futureOf(stageOf(() -> call.proceed(entry))), decorator)
                            .start();
        });
    }

    private CompletableFuture<AsyncEntry> awaitAdmission() {
        try {
            return CompletableFuture.completedFuture(call.sentinel().asyncEntry(call.request()));
        } catch (BlockException refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
    }

    /** The wait ends on a thread of the engine's, which gets the caller's class loader and decorated thread-locals. */
    private void runAfter(CompletableFuture<AsyncEntry> admission) {
        ClassLoader callersLoader = Thread.currentThread().getContextClassLoader();
        CompletableFuture<Runnable> decorated = CompletableFuture.completedFuture((Runnable) () -> run(admission))
                .thenApply(decorator::decorate);
        // If the wait ends meanwhile the task runs right here, where a decorator's clean-up would harm the caller.
        AtomicBoolean returned = new AtomicBoolean();
        Thread caller = Thread.currentThread();
        decorated
                .thenCompose(task -> admission.handle((entry, refusal) -> {
                    boolean inPlace = caller.equals(Thread.currentThread()) && !returned.get();
                    runWith(callersLoader, inPlace ? () -> run(admission) : task);
                    return null;
                }))
                .exceptionally(decoratorFault -> {
                    result.completeExceptionally(unwrap(decoratorFault));
                    admission.thenAccept(entry -> entry.end(Outcome.IGNORED));
                    return null;
                });
        returned.set(true);
    }

    static void runWith(@Nullable ClassLoader loader, Runnable task) {
        ClassLoader own = ClassUtils.overrideThreadContextClassLoader(loader);
        try {
            task.run();
        } finally {
            ClassUtils.overrideThreadContextClassLoader(own);
        }
    }

    private void run(CompletableFuture<AsyncEntry> admission) {
        onEnd(admission, (entry, refusal) -> {
            if (refusal != null) {
                recover(refusal);
            } else if (result.isDone()) {
                entry.end(Outcome.IGNORED);
            } else {
                follow(entry, futureOf(proceed(entry)));
            }
        });
    }

    private void follow(AsyncEntry entry, CompletableFuture<@Nullable Object> work) {
        onEnd(work, (value, thrown) -> {
            end(call, entry, thrown);
            if (thrown == null) {
                result.complete(value);
            } else {
                recover(thrown);
            }
        });
        mirror(result, work);
    }

    /** What has no handler is passed on in the form in which it came, wrapped or not. */
    private void recover(Throwable thrown) {
        Throwable cause = unwrap(thrown);
        if (result.isDone() || cause instanceof CancellationException || !call.hasHandlerFor(cause)) {
            result.completeExceptionally(thrown);
            return;
        }
        handled = true;
        CompletableFuture<@Nullable Object> substitute = futureOf(stageOf(() -> {
            try (Scope scope = callersContext.open()) {
                return call.recover(cause);
            }
        }));
        mirror(substitute, result);
        mirror(result, substitute);
    }

    /**
     * Not {@code whenComplete}: it wraps a failure, which asks for the message, and if that throws the stage's other
     * callbacks never run.
     */
    static <T> void onEnd(CompletionStage<T> stage, BiConsumer<T, @Nullable Throwable> action) {
        stage.handle((value, thrown) -> {
            action.accept(value, thrown);
            return null;
        });
    }

    /** Ends the entry of a stage that has completed, normally if {@code thrown} is null. */
    static void end(GuardedCall call, Entry entry, @Nullable Throwable thrown) {
        if (thrown == null) {
            entry.exit();
        } else {
            call.fail(entry, unwrap(thrown));
        }
    }

    private static void mirror(CompletableFuture<@Nullable Object> from, CompletableFuture<@Nullable Object> to) {
        onEnd(from, (value, thrown) -> {
            if (thrown == null) {
                to.complete(value);
            } else if (from.isCancelled()) {
                to.cancel(true);
            } else {
                to.completeExceptionally(thrown);
            }
        });
    }

    /** A method that throws has a failed stage. */
    private static @Nullable CompletionStage<?> stageOf(Step step) {
        try {
            return (CompletionStage<?>) step.run();
        } catch (Throwable thrown) {
            return CompletableFuture.failedFuture(thrown);
        }
    }

    /** A stage need not support {@code toCompletableFuture}. Such a one is followed, and cannot be cancelled. */
    @SuppressWarnings("unchecked") // The value is only handed on, to a caller who expects the method's own type.
    private static CompletableFuture<@Nullable Object> futureOf(@Nullable CompletionStage<?> stage) {
        if (stage == null) {
            return CompletableFuture.completedFuture(null);
        }
        try {
            return (CompletableFuture<@Nullable Object>) stage.toCompletableFuture();
        } catch (UnsupportedOperationException notAFuture) {
            CompletableFuture<@Nullable Object> copy = new CompletableFuture<>();
            stage.handle((value, thrown) -> thrown == null ? copy.complete(value) : copy.completeExceptionally(thrown));
            return copy;
        }
    }

    static Throwable unwrap(Throwable thrown) {
        return thrown instanceof CompletionException ? Objects.requireNonNullElse(thrown.getCause(), thrown) : thrown;
    }

    private interface Step {
        @Nullable
        Object run() throws Throwable;
    }
}
