package io.sentinel.internal.overload;

import io.sentinel.internal.EngineClock;

/**
 * One cap for the calls of all endpoints that are too new to be told from streams, and so take no places under the
 * limit. Without it, a service that is overloaded from its first request would be swamped before anything is known.
 * Apart from the gate, one thread at a time uses it.
 */
final class Newcomers {

    static final int FIRST_CAP = 64;

    /** The cap doubles in this time, so that a service of slow calls can start. */
    static final long PATIENCE_NANOS = 2 * EngineClock.SECOND;

    final Gate gate = new Gate();

    private boolean crowded;
    private long crowdedSince;
    private double turnedAway;

    Newcomers() {
        gate.correct(0, true);
    }

    /** Takes in the calls that the cap refused in a round, and those that were in flight at the end of the last. */
    void add(double refused, int inFlight, long now) {
        boolean before = crowded;
        crowded = refused > 0 || inFlight >= FIRST_CAP / 2;
        crowdedSince = before ? crowdedSince : now;
        turnedAway = (before ? turnedAway : 0) + refused;
    }

    boolean isCrowded() {
        return crowded;
    }

    /** How many calls the cap has refused in this crowd. */
    double turnedAway() {
        return turnedAway;
    }

    /** The cap while there is no limit to take one from. */
    int firstCap(long now) {
        return (int) Math.min(1 << 24, FIRST_CAP + (crowded ? FIRST_CAP * (now - crowdedSince) / PATIENCE_NANOS : 0));
    }
}
