package io.sentinel.spring.annotation;

import io.sentinel.AsyncEntry;
import io.sentinel.block.BlockException;
import java.util.concurrent.CompletionStage;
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
            result = call.proceed(entry);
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
}
