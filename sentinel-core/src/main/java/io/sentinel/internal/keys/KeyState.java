package io.sentinel.internal.keys;

import org.jspecify.annotations.Nullable;

/**
 * State that a {@link KeyTable} can hold and evict.
 *
 * <p>Eviction races with use, and a permit taken from evicted state would be taken again from its successor. So the
 * table raises a flag and then reads the usage, while a user changes the usage and then reads the flag. At least one
 * sees the other: either the table saves the permit, or the user gives it back and starts over.
 */
public abstract class KeyState {
    /** With {@link #key}, set once before the table publishes this state. */
    long hash;

    /** Kept only if the hash alone cannot tell it from other keys. */
    @Nullable
    Object key;

    /** The next state in its bucket. */
    @Nullable
    KeyState next;

    /** What the table has charged to the budget, in units of 8 bytes. */
    char chargedWords;

    /** Whether it was used again since the table last looked. A lost update is harmless. */
    boolean referenced;

    volatile boolean retired;

    /** The heap that this state takes, roughly. It is read after each use, so it must be cheap and take no lock. */
    public abstract int bytes();

    /** What would be lost if this state were dropped now. */
    public abstract Usage usage(long now);

    public final boolean isRetired() {
        return retired;
    }

    final void markReferenced() {
        if (!referenced) {
            referenced = true;
        }
    }
}
