package io.sentinel.spi;

import io.sentinel.block.BlockException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** How an admitted call ended. */
public enum Outcome {
    SUCCESS,
    FAILURE,
    /** Says nothing about the resource's health: the call was cancelled, or refused further down. */
    IGNORED;

    /** The usual verdict on a call that threw {@code thrown}, or nothing. It never throws. */
    public static Outcome of(@Nullable Throwable thrown) {
        if (thrown == null) {
            return SUCCESS;
        }
        Throwable cause = thrown.getClass() == CompletionException.class ? thrown.getCause() : thrown;
        return cause instanceof CancellationException || BlockException.isBlockException(thrown) ? IGNORED : FAILURE;
    }
}
