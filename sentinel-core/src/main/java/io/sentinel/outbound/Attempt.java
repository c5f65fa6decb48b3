package io.sentinel.outbound;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One try of a {@link RemoteCall}. It must be ended on every path, and may be ended on any thread. */
public interface Attempt {

    /** The time-out of an attempt that neither a rule nor a deadline bounds. */
    long NO_TIMEOUT = Long.MAX_VALUE;

    /** How long to wait for the answer: a whole number of milliseconds and at least one, or {@link #NO_TIMEOUT}. */
    long timeoutNanos();

    /** Whether a rule set a time-out, which replaces the client's own. Otherwise the shorter of the two applies. */
    boolean hasRuleTimeout();

    /** Gives {@code headers} what to set on the request, in lower-case ASCII; nothing unless the service is ours. */
    void propagate(BiConsumer<String, String> headers);

    /**
     * Reports the result. Only the first report counts.
     *
     * @param retryHeader the value of the answer's {@code sentinel-retry} header, if it has one
     */
    void end(AttemptResult result, @Nullable String retryHeader);

    /** The same for an answer with no retry header, or for no answer. */
    default void end(AttemptResult result) {
        end(result, null);
    }
}
