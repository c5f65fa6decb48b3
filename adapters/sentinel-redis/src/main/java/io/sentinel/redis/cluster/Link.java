package io.sentinel.redis.cluster;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way to Redis, and whether it is worth waiting for.
 *
 * <p>That depends on a call's deadline: a stall of 70 ms is an outage for a call that waits 20 ms, and nothing for one
 * that waits 250 ms. A connection that is lost is such a stall too, as a new one is opened at once.
 *
 * <p>A connection is used from its first heartbeat until it fails or stays silent for a second. It is closed only once
 * another is open, so that the replies of a server that was merely paused still arrive.
 */
final class Link implements AutoCloseable {

    /** A connection that is lost again this soon is not worth waiting for. */
    private static final long FLAPPING_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Commands that nobody waits for are held back beyond this backlog, so that they delay no call. */
    private static final int BUSY_BACKLOG = 256;

    private final List<RedisURI> addresses;
    private final SslOptions ssl;
    private final Fleet fleet;
    private final Runnable wake;
    private final TroubleLog log = new TroubleLog();

    /** The shortest deadline of any rule so far, by which sharing is judged. */
    private final AtomicLong strictestNanos;

    /** Made at the first attempt, as it has threads. */
    private volatile @Nullable Connector connector;

    private volatile @Nullable Session session;
    private volatile @Nullable String failure;
    private volatile long lostAt = System.nanoTime() - FLAPPING_NANOS;
    private volatile boolean closed;

    /** @param wake asks for upkeep now, on another thread, because a connection was lost or has become usable */
    Link(List<RedisURI> addresses, SslOptions ssl, Fleet fleet, long longestDeadlineNanos, Runnable wake) {
        this.addresses = addresses;
        this.ssl = ssl;
        this.fleet = fleet;
        this.strictestNanos = new AtomicLong(longestDeadlineNanos);
        this.wake = wake;
    }

    Fleet fleet() {
        return fleet;
    }

    /** Notes that a rule with this deadline is in use. */
    void expect(long deadlineNanos) {
        strictestNanos.accumulateAndGet(deadlineNanos, Math::min);
    }

    boolean isWorthWaitingFor(long deadlineNanos, long now) {
        Session current = usable();
        return (current == null ? now - lostAt : current.connection.delayNanos(now)) <= deadlineNanos;
    }

    /** Whether Redis answers in time for every rule in use. */
    boolean isSharing(long now) {
        Session current = usable();
        return current != null && current.connection.delayNanos(now) <= strictestNanos.get();
    }

    /** Whether the delay has been measured apart from the first reply, which includes loading classes and scripts. */
    boolean isWarm() {
        Session current = session;
        return current != null && current.beats.get() > 1;
    }

    boolean isConnected() {
        return usable() != null;
    }

    /** Whether commands are going unanswered. */
    boolean isSilent(long deadlineNanos, long now) {
        Session current = usable();
        return current == null || current.connection.silenceNanos(now) > deadlineNanos;
    }

    /** Whether commands are piling up. */
    boolean isBusy() {
        Session current = usable();
        return current != null && current.connection.backlog() >= BUSY_BACKLOG;
    }

    private @Nullable Session usable() {
        Session current = session;
        return current != null && current.beats.get() > 0 && !current.broken.get() ? current : null;
    }

    /** Runs a script. {@code receiver} gets its reply on any thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The reply is the result.
    void send(Script script, String key, List<?> args, Consumer<Reply> receiver) {
        Session current = usable();
        if (current == null) {
            receiver.accept(new Reply(null, false));
            return;
        }
        current.connection.run(script, key, args).whenComplete((result, fault) -> {
            boolean rejected = fault != null && rootOf(fault) instanceof RedisCommandExecutionException;
            if (rejected) {
                log.rejected(key, describe(fault), System.nanoTime());
            }
            // One key's error is no reason to stop sharing the others. The heartbeat shows whether it hits them all.
            if (fault != null && (!rejected || isRedirect(fault))) {
                fail(current, fault);
            }
            receiver.accept(new Reply(result, rejected));
            if (rejected || isLate(current)) {
                beat(current);
            }
        });
    }

    /** Most late replies are a pause of this JVM, so they are followed by a heartbeat at once, one at a time. */
    private boolean isLate(Session current) {
        return current.connection.delayNanos(System.nanoTime()) > strictestNanos.get();
    }

    private void fail(Session failed, Throwable fault) {
        if (!failed.broken.get()) {
            long now = System.nanoTime();
            long stalledAt = now - failed.connection.silenceNanos(now);
            boolean sudden = failed.beats.get() > 0 && stalledAt - lostAt >= FLAPPING_NANOS;
            failure = describe(fault);
            if (sudden) {
                lostAt = stalledAt;
            }
            if (failed.broken.compareAndSet(false, true) && sudden) {
                wake.run();
            }
        }
    }

    private static Throwable rootOf(Throwable fault) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .reduce(fault, (outer, inner) -> inner);
    }

    /** The client of a cluster follows redirects, so one arrives here only if the cluster was taken for one server. */
    private static boolean isRedirect(Throwable fault) {
        return String.valueOf(rootOf(fault).getMessage()).startsWith("MOVED ");
    }

    private static String describe(Throwable fault) {
        return isRedirect(fault)
                ? "it is a Redis Cluster, and the user may not run CLUSTER NODES; add +cluster|nodes to its ACL"
                : rootOf(fault).toString();
    }

    /** Connects if need be, which blocks, and sends a heartbeat. Call it a few times a second. */
    synchronized void maintain() {
        if (closed) {
            return;
        }
        Session current = session;
        if (current != null && current.connection.silenceNanos(System.nanoTime()) > Connector.TIMEOUT.toNanos()) {
            fail(current, new RedisException("No answer for " + Connector.TIMEOUT.toMillis() + " ms"));
        }
        if (current == null || current.broken.get()) {
            reconnect(current);
        } else {
            beat(current);
        }
        report();
        fleet.save();
    }

    private void reconnect(@Nullable Session old) {
        fleet.interrupted();
        Session fresh;
        try {
            Connector opener = Objects.requireNonNullElseGet(connector, () -> new Connector(addresses, ssl, fleet.key));
            connector = opener;
            fresh = new Session(opener.open());
        } catch (RuntimeException e) {
            failure = describe(e);
            return;
        }
        session = fresh;
        beat(fresh);
        if (old != null) {
            old.connection.close();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback books the result.
    private void beat(Session current) {
        if (current.broken.get() || !current.beating.compareAndSet(false, true)) {
            return;
        }
        CompletableFuture.allOf(fleet.beat(current.connection), current.connection.pingNodes())
                .whenComplete((done, fault) -> {
                    current.beating.set(false);
                    if (fault != null) {
                        fail(current, fault);
                    } else if (current.beats.incrementAndGet() == 1) {
                        failure = null;
                        wake.run();
                        beat(current);
                    } else if (isLate(current)) {
                        beat(current);
                    }
                });
    }

    private void report() {
        long now = System.nanoTime();
        String cause = isConnected()
                ? "it takes longer than " + TimeUnit.NANOSECONDS.toMillis(strictestNanos.get()) + " ms to answer"
                : failure;
        if (isSharing(now)) {
            log.shared(now);
        } else if (cause != null) {
            log.notShared(cause, fleet.size(), now);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        Session current = session;
        session = null;
        if (current != null) {
            if (current.broken.compareAndSet(false, true)) {
                fleet.leave(current.connection)
                        .orTimeout(Connector.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                        .handle((left, gone) -> true)
                        .join();
            }
            current.connection.close();
        }
        Connector used = connector;
        if (used != null) {
            used.close();
        }
    }

    /**
     * The end of a command.
     *
     * @param result null if it failed
     * @param rejected whether Redis answered with an error, as opposed to not answering
     */
    record Reply(@Nullable List<Long> result, boolean rejected) {}

    private static final class Session {

        final Connection connection;
        final AtomicInteger beats = new AtomicInteger();
        final AtomicBoolean beating = new AtomicBoolean();
        final AtomicBoolean broken = new AtomicBoolean();

        Session(Connection connection) {
            this.connection = connection;
        }
    }
}
