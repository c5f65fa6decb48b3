package io.sentinel.dubbo;

import io.sentinel.Entry;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spi.Outcome;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.apache.dubbo.rpc.AppResponse;
import org.apache.dubbo.rpc.RpcException;
import org.jspecify.annotations.Nullable;

/** Ends the entries of Dubbo calls with the verdict of the module's {@link DubboFailureJudge}. */
final class Verdicts {

    private final DubboAdapterConfig config;
    private final CallbackFaults faults = new CallbackFaults(DubboFailureJudge.class, "Any exception is a failure");

    Verdicts(DubboAdapterConfig config) {
        this.config = config;
    }

    /** What went wrong with a call whose future gave this response, or failed with {@code thrown}. */
    static @Nullable Throwable errorOf(@Nullable AppResponse response, @Nullable Throwable thrown) {
        if (response != null) {
            return response.getException();
        }
        return thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    /** Never throws, and always ends the entry. */
    void end(Entry entry, DubboResult result) {
        Outcome outcome = on(result);
        if (outcome == Outcome.FAILURE) {
            entry.setError(result.error());
        }
        entry.end(outcome);
    }

    /** Never throws. */
    Outcome on(DubboResult result) {
        Throwable error = result.error();
        try {
            return Outcome.of(error) == Outcome.IGNORED || isInterrupt(error) ? Outcome.IGNORED : ask(result);
        } catch (Throwable unreadable) {
            // An exception that cannot tell its cause is a failure all the same.
            return Outcome.FAILURE;
        }
    }

    /** How Dubbo reports that the caller of a synchronous method gave up. */
    private static boolean isInterrupt(@Nullable Throwable error) {
        return error instanceof RpcException && error.getCause() instanceof InterruptedException;
    }

    private Outcome ask(DubboResult result) {
        try {
            return Objects.requireNonNull(config.failureJudge().judge(result), "The judge returned null");
        } catch (Throwable fault) {
            faults.report(fault);
            return DubboFailureJudge.byException().judge(result);
        }
    }
}
