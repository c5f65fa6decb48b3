package io.sentinel.spi;

import io.sentinel.rule.AbstractRule;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Shares the limits of rules in cluster mode among instances. It is asked last, after every local rule has admitted.
 * If it fails or misses its deadline, each instance enforces its share of the limit, unless the rule's
 * {@code fallbackToLocalWhenFail} is false and so admits.
 */
@FunctionalInterface
public interface PermitStore {

    /** Asks for {@link Call#count()} permits, without blocking. An answer that is already known costs no wait. */
    CompletionStage<Answer> acquire(SharedLimit limit, Call call);

    /** Gets ready, which may block briefly. The starter calls it once a rule needs the store; calls may come without it. */
    default void start() {}

    /** The longest that a call waits for an answer. */
    default Duration deadline() {
        return Duration.ofMillis(20);
    }

    /** The longest that a call of this rule waits for an answer. It is read when the rule is loaded. */
    default Duration deadline(AbstractRule rule) {
        return deadline();
    }

    /**
     * Has the last word, without blocking, on a call that the store did not decide in time and that this instance's
     * share admits. A store can deny it, if it knows that the limit is used up, or grant it and count it later; a grant
     * that still comes from {@link #acquire} is then cancelled. By default the share decides alone.
     */
    default Answer fallBack(SharedLimit limit, Call call) {
        return new Unavailable();
    }

    /**
     * Takes permits for a call that has already run, without blocking, and whether or not they are free. What does not
     * fit is repaid from later windows, up to {@code mostOwed}. Only quotas settle costs this way. If their call cost
     * less than it took at first, its permit is cancelled, even after it has completed. By default costs are not shared.
     */
    default void charge(SharedLimit limit, String resource, long permits, long mostOwed) {}

    /** The permits of a quota's window that are out or owed, for an operator. The limit's count is to be ignored. */
    default CompletionStage<Long> used(SharedLimit limit, String resource) {
        return CompletableFuture.failedStage(new UnsupportedOperationException("The permit store cannot show usage"));
    }

    /** Forgets the usage of a quota's window, for an operator. The limit's count is to be ignored. */
    default CompletionStage<Void> reset(SharedLimit limit, String resource) {
        return CompletableFuture.failedStage(new UnsupportedOperationException("The permit store cannot reset usage"));
    }

    /** The last known number of instances that share limits, this one included. It is read on every call. */
    default int instances() {
        return 1;
    }

    /**
     * One shared counter and its limit.
     *
     * @param rule the flow or hot-parameter rule, or a flow rule for one window of a quota; read it, never change it
     * @param name tells the rule's counter from the others of the same resource; the same on every instance, and
     *     whatever the rule's threshold
     * @param key the origin or parameter value that has its own counter, or null if the resource has one
     * @param count the limit of all instances together, for that key
     */
    record SharedLimit(
            AbstractRule rule, String name, @Nullable Object key, double count) {}

    /** What the store decided. */
    sealed interface Answer {}

    /** The permits were taken; {@code permit} hears whether they were used. */
    record Granted(Permit permit) implements Answer {}

    /** The limit is reached; {@code retryAfter} is zero if the store cannot tell for how long. */
    record Denied(Duration retryAfter) implements Answer {}

    /** The store cannot decide now. The rule falls back, and nothing is logged. */
    record Unavailable() implements Answer {}
}
