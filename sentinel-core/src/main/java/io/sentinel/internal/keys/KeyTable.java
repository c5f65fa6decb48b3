package io.sentinel.internal.keys;

import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule's exact state for each of an unbounded set of keys. Looking up a known key takes no lock.
 *
 * <p>A clock hand goes round the table as keys are added, and drops the idle ones that it passes. When memory is short,
 * the hand evicts the first key that has not been used again since it last came by. So keys that are called once make
 * room for each other, and regular callers stay.
 *
 * @param <S> the state, which its user must check for {@linkplain KeyState#isRetired() retirement} after each use
 */
public final class KeyTable<S extends KeyState> {
    private static final int FEWEST_BUCKETS = 4;
    private static final int BUCKET_BYTES = 4;
    private static final int BUCKETS_TIDIED = 6;
    private static final int MOST_BUCKETS_SEARCHED = 128;

    /** Keys that crowd into one bucket beyond this were chosen to, and are placed by their secret bits from then on. */
    private static final int LONGEST_CHAIN = 16;

    /** A guess at the size of a key that has to be kept, which is an object of the application's. */
    private static final int KEPT_KEY_BYTES = 128;

    private final KeyMemory memory;
    private final long salt;
    private volatile Buckets buckets = new Buckets(FEWEST_BUCKETS, false);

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
        return KeyHash.mix(salt, KeyHash.of(resource, salt));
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

    @SuppressWarnings("unchecked") // Only states of this class are put in.
    private @Nullable S lookUp(long hash, @Nullable Object kept) {
        return (S) buckets.find(hash, kept);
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
        if (buckets.put(state) > LONGEST_CHAIN && !buckets.isScattered()) {
            buckets = buckets.rebuilt(buckets.length(), true);
        }
        if (++size > buckets.length() / 4 * 3) {
            resize(2 * buckets.length());
        }
        recharge(state);
        return state;
    }

    /** Call this after each use of a state, which may have grown. */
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

    private synchronized void charge(long change) {
        if (!closed) {
            bytes += change;
            memory.charge(change);
        }
    }

    long bytes() {
        return bytes;
    }

    /** Drops the idle keys among the next few. */
    synchronized void tidy(long now) {
        for (int i = 0; i < BUCKETS_TIDIED && size > 0; i++) {
            KeyState state = nextBucket();
            while (state != null) {
                KeyState next = state.next;
                if (state.usage(now).isIdle()) {
                    retire(state, Usage::isIdle, now);
                }
                state = next;
            }
            shrinkIfSparse();
        }
    }

    /** Says whether it found a key that can go. */
    synchronized boolean evictOne(long now) {
        for (int i = 0; i < MOST_BUCKETS_SEARCHED && size > 0; i++) {
            for (KeyState state = nextBucket(); state != null; state = state.next) {
                // If every key has been used again, one of them must go all the same.
                if (state.referenced && i < MOST_BUCKETS_SEARCHED / 2) {
                    state.referenced = false;
                } else if (!state.usage(now).isInUse() && retire(state, usage -> !usage.isInUse(), now)) {
                    shrinkIfSparse();
                    return true;
                }
            }
        }
        return false;
    }

    /** The hand takes long odd steps, as keys with neighbouring buckets tend to be alike. */
    private @Nullable KeyState nextBucket() {
        int length = buckets.length();
        hand = (hand + ((int) (((KeyHash.GOLDEN >>> 32) * length) >>> 32) | 1)) & (length - 1);
        return buckets.head(hand);
    }

    /** Removes the state, unless it has just been used in a way that forbids that. */
    private boolean retire(KeyState state, Predicate<Usage> mayGo, long now) {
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
        buckets.remove(state);
        size--;
        charge(-(long) Long.BYTES * state.chargedWords);
        return true;
    }

    private void shrinkIfSparse() {
        if (size < buckets.length() / 8 && buckets.length() > FEWEST_BUCKETS) {
            resize(buckets.length() / 2);
        }
    }

    private void resize(int length) {
        charge((long) BUCKET_BYTES * (length - buckets.length()));
        buckets = buckets.rebuilt(length, buckets.isScattered());
    }

    /** The keys that are counted exactly. One that is moved meanwhile may be missed or seen twice. */
    public Stream<KeyState> states() {
        return buckets.states();
    }

    /** Gives the table's memory back, as its rule has gone. Calls that are still using it come to no harm. */
    public void close() {
        memory.remove(this);
        synchronized (this) {
            charge(-bytes);
            closed = true;
            buckets = new Buckets(FEWEST_BUCKETS, false);
            size = 0;
        }
    }
}
