package io.sentinel.spring.annotation;

import io.sentinel.AsyncEntry;
import io.sentinel.block.BlockException;
import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.RemoteCall;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Guards a method on its caller's thread, which waits while a queueing rule holds the call. */
final class BlockingAdapter implements ReturnTypeAdapter {

    @Override
    public boolean supports(Class<?> returnType) {
        return true;
    }

    @Override
    public @Nullable Object guard(GuardedCall call) throws Throwable {
        AsyncEntry entry;
        try {
            entry = call.sentinel().asyncEntry(call.request());
        } catch (BlockException refusal) {
            return call.recover(refusal);
        }
        Object result;
        try {
            MethodAttempts attempts = call.attempts(entry);
            result = attempts == null ? call.proceed(entry) : proceedInAttempts(call, entry, attempts);
            if (result instanceof CompletionStage<?> stage) {
                // Declared as a Future, or as a library's own stage: it can be followed, but not replaced.
                StageCall.onEnd(stage, (value, thrown) -> StageCall.end(call, entry, thrown));
            } else {
                entry.exit();
            }
        } catch (Throwable thrown) {
            call.fail(entry, thrown);
            return call.recover(thrown);
        }
        return result;
    }

    /** The method is never interrupted. Its time-out is the deadline of the calls that it makes. */
    private static @Nullable Object proceedInAttempts(GuardedCall call, AsyncEntry entry, MethodAttempts attempts)
            throws Throwable {
        while (true) {
            long nanos = attempts.begin();
            try {
                Object result = call.proceed(entry);
                attempts.succeeded();
                if (result instanceof Future<?> future && nanos != Attempt.NO_TIMEOUT && !future.isDone()) {
                    cancelAfter(future, attempts.outbound().after(nanos));
                }
                return result;
            } catch (Throwable thrown) {
                long delay = attempts.failed(thrown, true);
                if (delay == RemoteCall.NO_RETRY) {
                    throw thrown;
                }
                attempts.outbound().sleep(delay);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling does not throw.
    private static void cancelAfter(Future<?> work, CompletableFuture<?> due) {
        due.thenRun(() -> work.cancel(true));
        if (work instanceof CompletionStage<?> stage) {
            StageCall.onEnd(stage, (value, thrown) -> due.cancel(false));
        }
    }
}
