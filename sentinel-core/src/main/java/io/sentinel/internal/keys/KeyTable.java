package io.sentinel.internal.keys;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule's exact state for each of an unbounded set of keys. Looking up a known key takes no lock.
 *
 * <p>It is a hash table with linear probing, at most half full. A clock hand goes round it as keys are added, and drops
 * the idle ones that it passes. When memory is short, the hand evicts the first key that has not been used again since
 * it last came by, so keys that are called once make room for each other and regular callers stay.
 *
 * @param <S> the state, which its user must check for {@linkplain KeyState#isRetired() retirement} after each use
 */
public final class KeyTable<S extends KeyState> {
    private static final int FEWEST_SLOTS = 4;
    private static final int SLOT_BYTES = 4;
    private static final int SLOTS_TIDIED = 6;
    private static final int MOST_SLOTS_SEARCHED = 128;

    /** A guess at the size of a key that has to be kept, which is an object of the application's. */
    private static final int KEPT_KEY_BYTES = 128;

    /** Further keys with one hash code share a state, or a caller could make every lookup walk them all. */
    private static final int MOST_KEYS_WITH_ONE_HASH = 64;

    private final KeyMemory memory;
    private final long salt;
    private volatile AtomicReferenceArray<@Nullable S> slots = new AtomicReferenceArray<>(FEWEST_SLOTS);

    // Written under the lock.
    private volatile long bytes;
    private int size;
    private int hand;
    private boolean closed;
    private long evictedKinds;

    KeyTable(KeyMemory memory, long salt) {
        this.memory = memory;
        this.salt = salt;
    }

    /** Keeps the keys of one resource apart from those of the rule's other resources. */
    public long scopeOf(String resource) {
        return KeyHash.of(resource, salt);
    }

    /** The key's state. If it has none, {@code factory} makes one from what the key still owes. */
    public S get(long scope, Object key, long now, Function<Debt, S> factory) {
        long hash = KeyHash.of(key, scope);
        Object kept = KeyHash.covers(key) ? null : key;
        S state = lookUp(hash, kept);
        if (state != null && !state.retired) {
            state.markReferenced();
            return state;
        }
        memory.makeRoom(this, now);
        return add(hash, kept, now, factory);
    }

    /** The key's state if it has one; adds nothing. */
    public synchronized @Nullable S find(long scope, String key) {
        return lookUp(KeyHash.of(key, scope), null);
    }

    /** Without the lock this can miss a key that is being moved, but it never finds a wrong one. */
    private @Nullable S lookUp(long hash, @Nullable Object kept) {
        AtomicReferenceArray<@Nullable S> table = slots;
        int mask = table.length() - 1;
        int alike = 0;
        for (int slot = (int) hash & mask; ; slot = (slot + 1) & mask) {
            S state = table.get(slot);
            if (state == null) {
                return null;
            }
            Object other = state.key;
            if (state.hash == hash
                    && (kept == null
                            || other == null
                            || ++alike == MOST_KEYS_WITH_ONE_HASH
                            || KeyHash.same(kept, other))) {
                return state;
            }
        }
    }

    private synchronized S add(long hash, @Nullable Object kept, long now, Function<Debt, S> factory) {
        S state = lookUp(hash, kept);
        if (state != null) {
            return state;
        }
        tidy(now);
        state = factory.apply(evictedKinds == 0 ? Debt.NONE : memory.evicted().debtOf(hash, evictedKinds, now));
        state.hash = hash;
        state.key = kept;
        if (2 * (size + 1) > slots.length()) {
            resize(2 * slots.length());
        }
        put(slots, state);
        size++;
        recharge(state);
        return state;
    }

    /** Call this after each use of a state that was got earlier, or that may have grown. */
    public void used(S state, long now) {
        if (wordsOf(state) != state.chargedWords) {
            recharge(state);
            memory.makeRoom(this, now);
        }
    }

    /** For a user that keeps a state at hand, and so does not look it up again. */
    public void usedAgain(S state) {
        state.markReferenced();
    }

    private synchronized void recharge(S state) {
        if (!state.retired) {
            char words = wordsOf(state);
            charge(Long.BYTES * ((long) words - state.chargedWords));
            state.chargedWords = words;
        }
    }

    private static char wordsOf(KeyState state) {
        return (char) ((state.bytes() + (state.key == null ? 0 : KEPT_KEY_BYTES)) / Long.BYTES);
    }

    private void charge(long change) {
        if (!closed) {
            bytes = bytes + change;
            memory.charge(change);
        }
    }

    long bytes() {
        return bytes;
    }

    /** Drops the idle keys among the next few. */
    synchronized void tidy(long now) {
        for (int i = 0; i < SLOTS_TIDIED && size > 0; i++) {
            S state = slots.get(nextSlot());
            if (state != null && state.usage(now).isIdle()) {
                retire(state, Usage::isIdle, now);
            }
        }
    }

    /** Says whether it found a key that can go. */
    synchronized boolean evictOne(long now) {
        for (int i = 0; i < MOST_SLOTS_SEARCHED && size > 0; i++) {
            S state = slots.get(nextSlot());
            if (state == null) {
                continue;
            }
            // If every key has been used again, one of them must go all the same.
            if (state.referenced && i < MOST_SLOTS_SEARCHED / 2) {
                state.referenced = false;
            } else if (!state.usage(now).isInUse() && retire(state, usage -> !usage.isInUse(), now)) {
                return true;
            }
        }
        return false;
    }

    /** The hand takes long odd steps. Going slot by slot would leave one end of the table full and the other empty. */
    private int nextSlot() {
        int length = slots.length();
        hand = (hand + ((int) (((KeyHash.GOLDEN >>> 32) * length) >>> 32) | 1)) & (length - 1);
        return hand;
    }

    /** Removes the state that is under the hand, unless it has just been used in a way that forbids that. */
    private boolean retire(S state, Predicate<Usage> mayGo, long now) {
        state.retired = true;
        Usage usage = state.usage(now);
        if (!mayGo.test(usage)) {
            state.retired = false;
            return false;
        }
        if (usage.permits() > 0) {
            evictedKinds |= memory.evicted().add(state.hash, usage, now);
            memory.warnOnce();
        }
        removeAt(hand);
        charge(-(long) Long.BYTES * state.chargedWords);
        if (--size < slots.length() / 8 && slots.length() > FEWEST_SLOTS) {
            resize(slots.length() / 2);
        }
        return true;
    }

    /** Moves the keys behind the gap back, so that each can still be reached from its first slot. */
    private void removeAt(int slot) {
        AtomicReferenceArray<@Nullable S> table = slots;
        int mask = table.length() - 1;
        int gap = slot;
        for (int next = (gap + 1) & mask; ; next = (next + 1) & mask) {
            S state = table.get(next);
            if (state == null) {
                table.set(gap, null);
                return;
            }
            if (((next - (int) state.hash) & mask) >= ((next - gap) & mask)) {
                table.set(gap, state);
                gap = next;
            }
        }
    }

    private void resize(int length) {
        AtomicReferenceArray<@Nullable S> resized = new AtomicReferenceArray<>(length);
        states().forEach(state -> put(resized, state));
        charge((long) SLOT_BYTES * (length - slots.length()));
        slots = resized;
    }

    private static <S extends KeyState> void put(AtomicReferenceArray<@Nullable S> table, S state) {
        int mask = table.length() - 1;
        int slot = (int) state.hash & mask;
        while (table.get(slot) != null) {
            slot = (slot + 1) & mask;
        }
        table.set(slot, state);
    }

    /** The keys that are counted exactly. One that is moved meanwhile may be missed or seen twice. */
    public Stream<S> states() {
        AtomicReferenceArray<@Nullable S> table = slots;
        return IntStream.range(0, table.length()).boxed().flatMap(slot -> Stream.ofNullable(table.get(slot)));
    }

    /** Gives the table's memory back, as its rule has gone. Calls that are still using it come to no harm. */
    public void close() {
        memory.remove(this);
        synchronized (this) {
            charge(-bytes);
            closed = true;
            slots = new AtomicReferenceArray<>(FEWEST_SLOTS);
            size = 0;
        }
    }
}
