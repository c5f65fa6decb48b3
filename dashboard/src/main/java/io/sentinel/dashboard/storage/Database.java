package io.sentinel.dashboard.storage;

import java.sql.Connection;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** The database's identity, and transactions with the guarantees that the stores rely on. */
@Component
@DependsOnDatabaseInitialization
public class Database {

    private static final Executor FLUSHER = new SimpleAsyncTaskExecutor("database-flush-");

    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;

    /** Null unless the database is the embedded one. */
    private final @Nullable Disk disk;

    private final String identity;

    Database(JdbcTemplate jdbc, TransactionTemplate transactions) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        boolean embedded = "H2"
                .equals(jdbc.execute(
                        (Connection connection) -> connection.getMetaData().getDatabaseProductName()));
        jdbc.update(
                "insert into database_identity values (1, ?) on conflict do nothing",
                UUID.randomUUID().toString());
        this.identity = Objects.requireNonNull(
                jdbc.queryForObject("select identity_text from database_identity", String.class));
        this.disk =
                embedded ? Disk.watch(jdbc.queryForObject("select database_path()", String.class) + ".mv.db") : null;
    }

    boolean isEmbedded() {
        return disk != null;
    }

    boolean hasRoom() {
        return disk == null || !disk.isFull();
    }

    /** Answers at once while the disk is full, as a change would have to wait for room. */
    public void requireRoom() {
        if (!hasRoom()) {
            throw new DiskFullException("nothing was changed");
        }
    }

    @EventListener(ContextClosedEvent.class)
    void stopWaitingForRoom() {
        if (disk != null) {
            disk.release();
        }
    }

    /** Chosen at random when the database was created. */
    public String identity() {
        return identity;
    }

    /** Joins the thread's transaction, or runs in a new one. */
    public <T> T transaction(Supplier<T> work) {
        requireRoom();
        return Objects.requireNonNull(transactions.execute(status -> {
            if (disk == null && status.isNewTransaction()) {
                // A dashboard that is cut off in mid-transaction would otherwise hold its turn for hours.
                jdbc.execute("set local idle_in_transaction_session_timeout = '10s'");
            }
            return work.get();
        }));
    }

    /** A transaction that is on disk when this returns. H2 by itself writes up to half a second after a commit. */
    public <T> T durably(Supplier<T> work) {
        T result = transaction(work);
        if (disk != null) {
            flush(disk);
        }
        return result;
    }

    /** On another thread, so that the caller gets an answer if the write has to wait for room. */
    private void flush(Disk target) {
        CompletableFuture<Void> written = CompletableFuture.runAsync(() -> jdbc.execute("checkpoint sync"), FLUSHER);
        while (!written.thenApply(done -> true)
                .completeOnTimeout(false, 100, TimeUnit.MILLISECONDS)
                .join()) {
            if (target.isFull()) {
                throw new DiskFullException(
                        "the change is in force, but is lost if the dashboard stops before there is room");
            }
        }
    }

    /** A transaction that waits until no other, on any dashboard, has the same turn. */
    public <T> T inTurn(Turn turn, Supplier<T> work) {
        return transaction(() -> {
            jdbc.queryForList(
                    "select name from turn where name = ? for update",
                    turn.name().toLowerCase(Locale.ROOT));
            return work.get();
        });
    }

    /** Work that only one transaction may do at a time. */
    public enum Turn {
        /** Adding and removing applications, instances and resources. */
        FLEET,
        /** Summing and trimming metrics. */
        METRICS
    }
}
