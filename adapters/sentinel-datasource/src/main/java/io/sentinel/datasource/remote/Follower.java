package io.sentinel.datasource.remote;

import io.sentinel.datasource.internal.Poller;
import io.sentinel.datasource.internal.Threads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thread that reads a store: at once, on each hint, after each interval, and with a growing pause while reads
 * fail. Hints carry no content and every read asks the store itself, so no order of lost, late or repeated
 * notifications can leave an old document in force.
 */
final class Follower {

    private static final System.Logger LOG = System.getLogger(Follower.class.getName());

    private static final long FIRST_RETRY_MS = 100;
    private static final long LONGEST_RETRY_MS = 5000;

    /** A hint is followed after a gap, which doubles while hints bring no change: a broken watch cannot spin. */
    private static final long SHORTEST_GAP_MS = 20;

    private static final long LONGEST_GAP_MS = 1000;
    private static final long PATIENCE_MS = 5000;
    private static final int DEEPEST_CAUSE = 20;

    private final RuleStore store;
    private final long intervalMs;
    private final Receiver receiver;
    private final Thread thread;
    private final Semaphore hints = new Semaphore(0);
    private final Runnable hint = hints::release;
    private final CountDownLatch firstRead = new CountDownLatch(1);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ReentrantLock storeLock = new ReentrantLock();

    /** Guarded by this. Only a read is interrupted: not a delivery to the application, nor the store's closing. */
    private boolean reading;

    private boolean hasTried;
    private boolean upToDate;
    private @Nullable String delivered;

    Follower(String name, RuleStore store, Duration interval, Receiver receiver) {
        this.store = store;
        this.intervalMs = Poller.checked(interval).toMillis();
        this.receiver = receiver;
        this.thread = Threads.daemon("sentinel-source-" + name, this::run);
    }

    void start() {
        thread.start();
    }

    /** Returns when a read has succeeded, the store has refused the first one, or the time is up. */
    void awaitFirstRead(Duration limit) {
        try {
            if (!firstRead.await(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.log(Level.WARNING, store.location() + " has not answered yet, and start-up goes on without it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Reads on the caller's thread, and delivers nothing. */
    @Nullable
    String readNow() throws Exception {
        return withStore(() -> store.read(hint));
    }

    private void run() {
        try {
            follow();
        } catch (InterruptedException e) {
            LOG.log(Level.WARNING, store.location() + " is no longer followed: its thread was interrupted");
        } finally {
            closed.countDown();
            firstRead.countDown();
            closeStore();
        }
    }

    private void follow() throws InterruptedException {
        long retryMs = FIRST_RETRY_MS;
        long gapMs = SHORTEST_GAP_MS;
        while (isOpen()) {
            hints.drainPermits();
            Result result = refresh();
            // Only the first failure tells: a client that is connecting again after a time-out fails at once.
            if (!result.failed() || (result == Result.REFUSED && !hasTried)) {
                firstRead.countDown();
            }
            hasTried = true;
            receiver.afterRead();
            if (result.failed()) {
                // The jitter keeps a fleet from falling on a store together when it comes back.
                pause(Math.min(intervalMs, ThreadLocalRandom.current().nextLong(retryMs / 2, retryMs)));
                retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
                continue;
            }
            retryMs = FIRST_RETRY_MS;
            gapMs = result == Result.CHANGED ? SHORTEST_GAP_MS : Math.min(2 * gapMs, LONGEST_GAP_MS);
            if (pause(Math.min(gapMs, intervalMs)) && !hints.tryAcquire(intervalMs - gapMs, TimeUnit.MILLISECONDS)) {
                gapMs = SHORTEST_GAP_MS;
            }
        }
    }

    /** Returns whether the source is still open. */
    private boolean pause(long ms) throws InterruptedException {
        return !closed.await(ms, TimeUnit.MILLISECONDS);
    }

    private Result refresh() {
        try {
            String document = interruptibly(() -> store.read(hint));
            if (upToDate && Objects.equals(document, delivered)) {
                return Result.SAME;
            }
            if (isOpen()) {
                receiver.accept(document);
            }
            delivered = document;
            upToDate = true;
            return Result.CHANGED;
        } catch (Throwable failure) {
            // The next document is delivered even if it is the same, as that is what ends the reported problem.
            upToDate = false;
            if (!hasTried && receiver.wantsCachedCopy()) {
                deliverCachedCopy();
            }
            if (isOpen()) {
                receiver.failed(store.location() + " cannot be read: " + describe(failure));
            }
            return isTimeout(failure) ? Result.TIMED_OUT : Result.REFUSED;
        }
    }

    private void deliverCachedCopy() {
        try {
            String copy = interruptibly(store::cachedCopy);
            if (copy != null) {
                receiver.acceptCachedCopy(copy);
            }
        } catch (Throwable e) {
            LOG.log(Level.DEBUG, "The cached copy of " + store.location() + " cannot be used", e);
        }
    }

    /** By name, because each client has a class of its own for it. */
    private static boolean isTimeout(Throwable failure) {
        return causes(failure)
                .anyMatch(cause -> cause.getClass().getSimpleName().contains("Timeout"));
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST_CAUSE);
    }

    /** The outermost message says what was tried, and the innermost why it failed. */
    private static String describe(Throwable failure) {
        Throwable root = causes(failure).reduce(failure, (effect, cause) -> cause);
        String outer = failure instanceof Exception && failure.getMessage() != null
                ? failure.getMessage()
                : failure.toString();
        String inner =
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return (outer.contains(inner) ? outer : outer + " (" + inner + ")").replaceAll("\\s+", " ");
    }

    private @Nullable String interruptibly(Read read) throws Exception {
        synchronized (this) {
            reading = true;
        }
        try {
            return withStore(read);
        } finally {
            synchronized (this) {
                reading = false;
                Thread.interrupted();
            }
        }
    }

    private @Nullable String withStore(Read read) throws Exception {
        storeLock.lock();
        try {
            if (!isOpen()) {
                throw new IllegalStateException("The source of " + store.location() + " is closed");
            }
            return read.run();
        } finally {
            storeLock.unlock();
        }
    }

    private void closeStore() {
        storeLock.lock();
        try {
            store.close();
        } catch (Exception e) {
            LOG.log(Level.WARNING, store.location() + " did not close cleanly: " + describe(e));
        } finally {
            storeLock.unlock();
        }
    }

    private boolean isOpen() {
        return closed.getCount() > 0;
    }

    void close() {
        closed.countDown();
        hint.run();
        synchronized (this) {
            if (reading) {
                thread.interrupt();
            }
        }
        Threads.awaitEnd(thread, PATIENCE_MS);
    }

    /** Is called on the follower's thread only. */
    interface Receiver {

        /** A document that differs from the last, or follows a failure. Null if there is none. */
        void accept(@Nullable String document) throws Exception;

        boolean wantsCachedCopy();

        void acceptCachedCopy(String document);

        void failed(String problem);

        /** A read has ended, with any result. Must not throw. */
        default void afterRead() {}
    }

    private interface Read {
        @Nullable
        String run() throws Exception;
    }

    private enum Result {
        CHANGED,
        SAME,
        REFUSED,
        TIMED_OUT;

        boolean failed() {
            return this == REFUSED || this == TIMED_OUT;
        }
    }
}
