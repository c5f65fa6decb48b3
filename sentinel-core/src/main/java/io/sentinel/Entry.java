package io.sentinel;

import io.sentinel.block.BlockException;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Outcome;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An admitted call, which holds its permits until it ends. It may end on any thread and in any order with other
 * entries. Only the first end counts, and ending never throws.
 */
public sealed interface Entry extends AutoCloseable permits AsyncEntry {

    /** Ends the call. An error that was {@linkplain #setError set} turns a success into that error's outcome. */
    void end(Outcome outcome);

    /** Ends the call: as a failure if an error was set, and otherwise as a success. */
    default void exit() {
        end(Outcome.SUCCESS);
    }

    /** The same as {@link #exit()}: an entry releases what it took, whatever is passed here. */
    default void exit(int count) {
        exit();
    }

    /** The same as {@link #exit()}: an entry releases what it took, whatever is passed here. */
    default void exit(int count, @Nullable Object... args) {
        exit();
    }

    /** The same as {@link #exit()}. */
    @Override
    default void close() {
        exit();
    }

    /** Records what went wrong, before the entry ends. See {@link Outcome#of} for what is not a failure. */
    void setError(@Nullable Throwable error);

    @Nullable
    Throwable getError();

    /** The error, if it is a refusal that this call met further down. */
    default @Nullable BlockException getBlockError() {
        return getError() instanceof BlockException refusal ? refusal : null;
    }

    /** When the call was admitted, in milliseconds since the epoch. */
    long getCreateTimestamp();

    ResourceWrapper getResourceWrapper();

    /** What is left of the tightest rate limit on any of the call's resources; queues have none. Empty once the entry has ended. */
    Optional<Allowance> allowance();

    /** Runs {@code callback} once, on the thread that ends the entry, or at once if it has ended. */
    void whenTerminate(BiConsumer<Context, Entry> callback);
}
