package io.sentinel.spring.annotation;

import io.sentinel.Outbound;
import io.sentinel.block.BlockException;
import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.RemoteCall;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that a {@code call} rule allows one call of an annotated method. They run one after another within the
 * call's one entry, and its handler sees only the last failure.
 */
public final class MethodAttempts {

    private final Outbound outbound;
    private final RemoteCall call;
    private final String resource;
    private final Predicate<Throwable> isFailure;
    private volatile @Nullable Attempt attempt;

    MethodAttempts(Outbound outbound, RemoteCall call, String resource, Predicate<Throwable> isFailure) {
        this.outbound = outbound;
        this.call = call;
        this.resource = resource;
        this.isFailure = isFailure;
    }

    /** Has the clock that the waits and time-outs run on. */
    public Outbound outbound() {
        return outbound;
    }

    /**
     * Begins an attempt, and gives its time-out in nanoseconds or {@link Attempt#NO_TIMEOUT}.
     *
     * @throws BlockException if the request's deadline has passed before the first
     */
    public long begin() {
        Attempt next = call.begin(null);
        attempt = next;
        return next.timeoutNanos();
    }

    /** What the caller gets when an attempt's time is up. */
    public TimeoutException expired(long nanos) {
        return new TimeoutException(resource + " took longer than " + TimeUnit.NANOSECONDS.toMillis(nanos) + " ms");
    }

    public void succeeded() {
        end(AttemptResult.SUCCESS);
    }

    public void cancelled() {
        end(AttemptResult.CANCELLED);
    }

    /**
     * Ends the attempt, and gives the nanoseconds to wait before the next or {@link RemoteCall#NO_RETRY}.
     *
     * @param repeatable false once the caller has been given a part of the result
     */
    public long failed(Throwable thrown, boolean repeatable) {
        AttemptResult result = resultOf(thrown);
        end(result);
        if (attempt == null || result == AttemptResult.SUCCESS || result == AttemptResult.CANCELLED) {
            return RemoteCall.NO_RETRY;
        }
        if (!repeatable) {
            call.giveUp();
            return RemoteCall.NO_RETRY;
        }
        return call.retryDelayNanos();
    }

    private AttemptResult resultOf(Throwable thrown) {
        if (thrown instanceof CancellationException
                || thrown instanceof InterruptedException
                || thrown instanceof Error) {
            return AttemptResult.CANCELLED;
        }
        if (BlockException.isBlockException(thrown)) {
            return AttemptResult.REFUSED;
        }
        if (thrown instanceof TimeoutException) {
            return AttemptResult.TIMEOUT;
        }
        return isFailure.test(thrown) ? AttemptResult.FAILURE : AttemptResult.SUCCESS;
    }

    private void end(AttemptResult result) {
        Attempt open = attempt;
        if (open != null) {
            open.end(result);
        }
    }

    boolean mayRetry() {
        return call.maxAttempts() > 1;
    }
}
