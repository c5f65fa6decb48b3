package io.sentinel.datasource.remote;

import io.sentinel.datasource.internal.Poller;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One document in a remote store. A {@link RemoteRuleSource} supplies the thread, the retries and the parsing, and
 * never calls a store from two threads at once. Connect in {@link #read}, not in the constructor, so that a store that
 * is down is retried.
 */
public interface RuleStore extends AutoCloseable {

    /** The {@linkplain #refreshInterval interval} that suits a store which announces every change. */
    Duration WHEN_NOTIFIED = Duration.ofSeconds(30);

    /** What messages call the document; never a secret. An ending such as {@code .yml} chooses its format. */
    String location();

    /**
     * All that tells this document from any other that the application may be configured with, such as the server and
     * the namespace; never a secret. The last good copy is kept under it. It must not ask the store.
     */
    default List<String> identity() {
        return List.of(location());
    }

    /**
     * Asks the store for the document, within a time-out of its own. The thread is interrupted when the source closes.
     *
     * @param changed to be run, from any thread, whenever the document may have changed; always the same object. It
     *     only brings the next read forward, so a notification may be lost, repeated or never sent.
     * @return null only if the store has said that there is no such document, which clears the rules
     * @throws Exception if the store has not said, which keeps the rules. Its messages are logged. If it or one of its
     *     causes has {@code Timeout} in the name of its class, start-up goes on waiting for the store.
     */
    @Nullable
    String read(Runnable changed) throws Exception;

    /**
     * Whether the store can lose a document that nobody has deleted, as a cache can. Then a document that is missing or
     * empty is a problem and keeps the rules, and only an empty list clears them.
     */
    default boolean losesDocuments() {
        return false;
    }

    /**
     * A copy that the store's client keeps on this machine. It is asked for once, if the very first read fails and the
     * source has no last good copy of its own.
     */
    default @Nullable String cachedCopy() throws Exception {
        return null;
    }

    /** Whether {@link #cachedCopy} is used even if there is a last good copy, as an operator may have put it there. */
    default boolean prefersCachedCopy() {
        return false;
    }

    /** The longest pause between two reads, unless the source sets another. */
    default Duration refreshInterval() {
        return Poller.DEFAULT_INTERVAL;
    }

    /** Releases the connections and threads. */
    @Override
    default void close() throws Exception {}
}
