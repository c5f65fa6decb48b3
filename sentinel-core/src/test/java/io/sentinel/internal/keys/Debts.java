package io.sentinel.internal.keys;

/** Makes the debts that otherwise come only from a sketch. */
public final class Debts {

    private Debts() {}

    public static Debt of(long permits, long untilNanos) {
        return Debt.NONE.plus(permits, untilNanos);
    }
}
