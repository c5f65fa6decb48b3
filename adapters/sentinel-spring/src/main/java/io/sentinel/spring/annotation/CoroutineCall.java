package io.sentinel.spring.annotation;

import static io.sentinel.spring.annotation.Continuations.sequence;
import static io.sentinel.spring.annotation.Continuations.switchTo;
import static io.sentinel.spring.annotation.Continuations.valueOrThrow;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.annotation.Continuations.Step;
import io.sentinel.spring.kotlin.SentinelContextElement;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.JobKt;
import kotlinx.coroutines.TimeoutCancellationException;
import kotlinx.coroutines.future.FutureKt;
import org.jspecify.annotations.Nullable;

/**
 * Follows one call in a coroutine, from its admission to its end and its handler. It suspends while a rule holds the
 * call, and the work runs in the caller's own job and on its dispatcher.
 */
final class CoroutineCall {

    /** The guarded code, which gets the open entry. */
    interface Work {
        @Nullable
        Object run(AsyncEntry entry, Continuation<Object> continuation) throws Throwable;
    }

    /** What takes the place of work that was refused or has failed. */
    interface Recovery {
        @Nullable
        Object run(Throwable thrown, Continuation<Object> continuation) throws Throwable;
    }

    private final GuardedCall call;
    private final @Nullable Context threadsContext;
    private volatile @Nullable AsyncEntry admitted;
    private volatile boolean abandoned;
    private volatile boolean emitted;

    /** {@code threadsContext} serves if the coroutine carries no context. */
    CoroutineCall(GuardedCall call, @Nullable Context threadsContext) {
        this.call = call;
        this.threadsContext = threadsContext;
    }

    Context contextOf(CoroutineContext caller) {
        Context carried = SentinelContextElement.carriedBy(caller);
        return carried != null ? carried : Objects.requireNonNullElse(threadsContext, Context.none());
    }

    @Nullable
    Object run(Continuation<Object> caller, Work work, Recovery recovery) throws Throwable {
        Context outside = contextOf(caller.getContext());
        return sequence(caller, first -> admitAndWork(outside, work, first), (value, thrown, next) -> {
            if (thrown == null || !call.hasHandlerFor(thrown) || isGivenUp(thrown, next)) {
                return valueOrThrow(value, thrown);
            }
            return within(outside, outside, next, handling -> recovery.run(thrown, handling));
        });
    }

    /** Notes that a flow has handed a value to its collector, after which it cannot be run again. */
    void noteEmitted() {
        emitted = true;
    }

    /** Ends the call as neither success nor failure, because its caller has gone. It then gets no handler. */
    void abandon() {
        abandoned = true;
        AsyncEntry entry = admitted;
        if (entry != null) {
            entry.end(Outcome.IGNORED);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ending an entry never throws.
    private @Nullable Object admitAndWork(Context outside, Work work, Continuation<Object> caller) throws Throwable {
        CompletableFuture<AsyncEntry> admission =
                call.sentinel().admit(call.request().context(outside));
        return sequence(caller, waiting -> FutureKt.await(admission, waiting), (value, thrown, next) -> {
            if (thrown != null) {
                // A coroutine can be cancelled between its admission and its resumption.
                admission.cancel(false);
                admission.thenAccept(unused -> unused.end(Outcome.IGNORED));
                throw thrown;
            }
            AsyncEntry entry = admission.join();
            admitted = entry;
            return within(entry.getAsyncContext(), outside, next, working -> workAndEnd(entry, work, working));
        });
    }

    private @Nullable Object workAndEnd(AsyncEntry entry, Work work, Continuation<Object> caller) throws Throwable {
        MethodAttempts attempts = call.attempts(entry);
        Step once = working -> work.run(entry, working);
        Step all = attempts == null ? once : new CoroutineAttempts(attempts, once, () -> !emitted)::run;
        return sequence(caller, all, (value, thrown, next) -> {
            if (thrown == null) {
                entry.exit();
            } else if (thrown instanceof CancellationException && isGivenUp(thrown, next)) {
                entry.end(Outcome.IGNORED);
            } else if (thrown instanceof TimeoutCancellationException) {
                call.fail(entry, thrown, Outcome.FAILURE);
            } else {
                call.fail(entry, thrown);
            }
            return valueOrThrow(value, thrown);
        });
    }

    /**
     * Kotlin reports a time-out as a cancellation. If the caller's job is still active, the time-out was one inside the
     * work, and so is a failure like any other.
     */
    private boolean isGivenUp(Throwable thrown, Continuation<Object> caller) {
        return abandoned
                || !JobKt.isActive(caller.getContext())
                || (thrown instanceof CancellationException && !(thrown instanceof TimeoutCancellationException));
    }

    private static @Nullable Object within(Context inside, Context outside, Continuation<Object> caller, Step step)
            throws Throwable {
        return switchTo(new SentinelContextElement(inside).addTo(caller.getContext()), inside, outside, caller, step);
    }
}
