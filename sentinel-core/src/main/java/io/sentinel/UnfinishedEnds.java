package io.sentinel;

import io.sentinel.spi.Outcome;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Entries whose ending was cut short by a stack overflow, and that still hold permits. The next call to arrive or to
 * fail finishes them, on a stack that has room by then.
 */
final class UnfinishedEnds {

    /**
     * A list of {@code {entry, outcome, next}}, written under this object's lock. It is made of arrays, and an entry
     * adds itself to it in place, because it has no stack left for calling a method or a constructor.
     */
    volatile @Nullable Object @Nullable [] first;

    void finish() {
        if (first != null) {
            finishAll();
        }
    }

    private void finishAll() {
        @Nullable Object[] each;
        synchronized (this) {
            each = first;
            first = null;
        }
        while (each != null) {
            @Nullable Object[] next = (Object[]) each[2];
            try {
                ((CallEntry) Objects.requireNonNull(each[0])).finish((Outcome) Objects.requireNonNull(each[1]));
            } catch (StackOverflowError stillNoRoom) {
                synchronized (this) {
                    each[2] = first;
                    first = each;
                }
            }
            each = next;
        }
    }
}
