package io.sentinel.internal.outbound;

import org.jspecify.annotations.Nullable;

/**
 * What the {@code call} rules say about one resource.
 *
 * @param timeoutNanos for each attempt; 0 if no rule sets it
 * @param maxAttempts 0 if no rule sets it
 * @param idempotent null if no rule says, which leaves it to the adapter
 */
record CallSpec(
        long timeoutNanos, int maxAttempts, @Nullable Boolean idempotent) {

    static final CallSpec NONE = new CallSpec(0, 0, null);

    /** Both as one. Where both set a field the more careful value wins, as with every other kind of rule. */
    CallSpec and(CallSpec other) {
        return new CallSpec(
                lower(timeoutNanos, other.timeoutNanos),
                (int) lower(maxAttempts, other.maxAttempts),
                (idempotent == null || Boolean.FALSE.equals(other.idempotent)) ? other.idempotent : idempotent);
    }

    private static long lower(long one, long two) {
        return one == 0 || two == 0 ? one + two : Math.min(one, two);
    }
}
