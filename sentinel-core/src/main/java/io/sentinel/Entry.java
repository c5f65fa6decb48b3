package io.sentinel;

import io.sentinel.block.BlockException;
import io.sentinel.block.QuotaAllowance;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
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

    /**
     * Settles what the call really cost, such as the tokens of a model's reply. The first cost takes the place of the
     * weight that the call was admitted with, and later ones add to it. A cost beyond what is left is a debt, and the
     * caller is refused until later windows have repaid it. It works after the entry's end too, and never throws.
     *
     * <p>The cost goes to each quota with a {@code cost} that counted this call, or a call that it is made within. If
     * there is none, it goes to this call's own quotas. A negative cost counts as 0.
     */
    void charge(long cost);

    /**
     * For adapters: charges the quotas whose cost is in a response header. {@code responseHeaders} gives a header's
     * value, or null. Each quota is charged once, however often this is called.
     */
    void chargeFromResponse(Function<String, @Nullable String> responseHeaders);

    /**
     * What the caller has left of the quotas that counted this call, or a call that it is made within. Rules that do not
     * tell callers are left out. It works after the entry's end too.
     */
    List<QuotaAllowance> quotas();

    /** Runs {@code callback} once, on the thread that ends the entry, or at once if it has ended. */
    void whenTerminate(BiConsumer<Context, Entry> callback);
}
