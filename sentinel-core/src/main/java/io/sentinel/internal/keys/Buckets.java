package io.sentinel.internal.keys;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A chained hash table of a fixed length, whose states are their own links. One thread at a time writes it. Others may
 * read meanwhile: they can miss a key that is being moved, but never find a wrong one.
 */
final class Buckets {

    /** Further keys with one hash code share a state, or a caller could make every lookup walk them all. */
    private static final int MOST_KEYS_WITH_ONE_HASH = 64;

    /** No chain is this long, but a reader that races with a rebuild could go round in a circle. */
    private static final int MOST_STEPS = 4096;

    private final AtomicReferenceArray<@Nullable KeyState> heads;
    private final int mask;
    private final int shift;

    /** The length is a power of two. A scattered table places keys by the secret bits of their hashes alone. */
    Buckets(int length, boolean scattered) {
        this.heads = new AtomicReferenceArray<>(length);
        this.mask = length - 1;
        this.shift = scattered || length > 1 << KeyHash.PLAIN_BITS ? KeyHash.PLAIN_BITS : 0;
    }

    int length() {
        return mask + 1;
    }

    boolean isScattered() {
        return shift > 0;
    }

    @Nullable
    KeyState head(int bucket) {
        return heads.get(bucket);
    }

    private int bucketOf(long hash) {
        return (int) (hash >>> shift) & mask;
    }

    /** {@code kept} is the key itself if its hash does not cover it. */
    @Nullable
    KeyState find(long hash, @Nullable Object kept) {
        int alike = 0;
        int steps = 0;
        for (KeyState state = head(bucketOf(hash)); state != null && steps++ < MOST_STEPS; state = state.next) {
            Object other = state.key;
            if (state.hash == hash
                    && (kept == null
                            || other == null
                            || ++alike == MOST_KEYS_WITH_ONE_HASH
                            || KeyHash.same(kept, other))) {
                return state;
            }
        }
        return null;
    }

    /** Returns the length of the chain that it joined. */
    int put(KeyState state) {
        int bucket = bucketOf(state.hash);
        state.next = head(bucket);
        heads.set(bucket, state);
        int length = 0;
        for (KeyState each = state; each != null; each = each.next) {
            length++;
        }
        return length;
    }

    @SuppressWarnings("ReferenceEquality") // States have no other equality.
    void remove(KeyState state) {
        int bucket = bucketOf(state.hash);
        KeyState before = null;
        for (KeyState each = head(bucket); each != null && each != state; each = each.next) {
            before = each;
        }
        if (before == null) {
            heads.set(bucket, state.next);
        } else {
            before.next = state.next;
        }
        state.next = null;
    }

    /** A table with the same states, which this one must not be written after. */
    Buckets rebuilt(int length, boolean scattered) {
        Buckets rebuilt = new Buckets(length, scattered);
        for (int bucket = 0; bucket <= mask; bucket++) {
            KeyState state = head(bucket);
            while (state != null) {
                KeyState next = state.next;
                rebuilt.put(state);
                state = next;
            }
        }
        return rebuilt;
    }

    Stream<KeyState> states() {
        return IntStream.rangeClosed(0, mask).boxed().flatMap(bucket -> {
            KeyState first = head(bucket);
            return first == null
                    ? Stream.empty()
                    : Stream.iterate(first, Objects::nonNull, state -> state.next)
                            .limit(MOST_STEPS);
        });
    }
}
