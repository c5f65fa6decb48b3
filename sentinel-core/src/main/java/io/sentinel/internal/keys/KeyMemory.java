package io.sentinel.internal.keys;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One engine's budget for the state of keys, which all its tables share. Thread-safe, and needs no thread. */
public final class KeyMemory {
    /** Bounds the work of one call. One new key seldom needs the room of more than a few old ones. */
    private static final int MOST_EVICTIONS_AT_ONCE = 64;

    private static final System.Logger LOG = System.getLogger("io.sentinel");

    private final long budgetBytes;
    private final EvictedUsage evicted;
    private final AtomicLong exactBytes = new AtomicLong();
    private final AtomicLong tablesMade = new AtomicLong();
    private final AtomicBoolean warned = new AtomicBoolean();

    // Guarded by this.
    private final List<KeyTable<?>> tables = new ArrayList<>();
    private int turn;

    /** The largest table that has been seen lately. A stale one only makes eviction a little less fair. */
    private volatile @Nullable KeyTable<?> largest;

    public KeyMemory(long budgetBytes) {
        this.budgetBytes = budgetBytes;
        this.evicted = new EvictedUsage(budgetBytes / 2);
    }

    /** An empty table, which takes from the budget until it is {@linkplain KeyTable#close closed}. */
    public synchronized <S extends KeyState> KeyTable<S> newTable() {
        KeyTable<S> table = new KeyTable<>(this, KeyHash.mix(0, tablesMade.incrementAndGet()));
        tables.add(table);
        return table;
    }

    synchronized void remove(KeyTable<?> table) {
        tables.remove(table);
    }

    /** The exact state and the sketches together. */
    public long usedBytes() {
        return exactBytes.get() + evicted.bytes();
    }

    void charge(long bytes) {
        exactBytes.addAndGet(bytes);
    }

    /**
     * Evicts from the largest table while exact state is over its half of the budget, so that a flood of keys under one
     * rule leaves the rules with few keys exact. The caller must hold no table's lock.
     */
    void makeRoom(KeyTable<?> asking, long now) {
        for (int i = 0; i < MOST_EVICTIONS_AT_ONCE && exactBytes.get() > budgetBytes / 2; i++) {
            KeyTable<?> other = nextInTurn(asking);
            other.tidy(now);
            KeyTable<?> victim = larger(larger(asking, other), largest);
            largest = victim;
            if (!victim.evictOne(now) && (victim.equals(asking) || !asking.evictOne(now))) {
                return;
            }
        }
    }

    private synchronized KeyTable<?> nextInTurn(KeyTable<?> ifNone) {
        turn = turn + 1 < tables.size() ? turn + 1 : 0;
        return tables.isEmpty() ? ifNone : tables.get(turn);
    }

    private static KeyTable<?> larger(KeyTable<?> table, @Nullable KeyTable<?> other) {
        return other != null && other.bytes() > table.bytes() ? other : table;
    }

    EvictedUsage evicted() {
        return evicted;
    }

    void warnOnce() {
        if (!warned.get() && warned.compareAndSet(false, true)) {
            LOG.log(
                    Level.WARNING,
                    "There are more keys, origins or names in use than the key memory of " + budgetBytes / 1024
                            + " KB can count exactly. Their limits still hold, but a few calls may be refused early."
                            + " To count more of them exactly, raise capacity.key-memory.");
        }
    }
}
