package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.SECOND;

/**
 * The retries that one service may get: a tenth of its successes, and a small floor for a service that has few or none.
 * The idea is that of Finagle's retry budget. Not thread-safe.
 *
 * <p>Invariant: over any t seconds with s successes, the retries are at most what was saved before, plus 0.1 s, plus
 * 2 t. At 100 successes a second the savings settle at 50, so an outage of 30 s sees 50 + 10 + 60 retries on its 3,000
 * calls, which is 4% more.
 */
final class RetryBudget {

    /** A backend with a tenth of its capacity to spare can take every retry. */
    private static final double EARNED_BY_SUCCESS = 0.1;

    /** Savings fade, or an hour of health would pay for a storm. */
    private static final double SAVINGS_LIFE_NANOS = 5.0 * SECOND;

    /** Enough to carry the calls that find an instance dead before it is ejected. */
    private static final double RESERVE = 10;

    private static final double RESERVE_PER_NANO = 2.0 / SECOND;

    /** Fading takes an exponential, which is not worth computing for each call. */
    private static final long FADE_STEP_NANOS = SECOND / 10;

    private double savings;
    private double reserve = RESERVE;
    private long updatedAt;

    void deposit(long now) {
        if (now - updatedAt >= FADE_STEP_NANOS) {
            update(now);
        }
        savings += EARNED_BY_SUCCESS;
    }

    boolean tryWithdraw(long now) {
        if (balance(now) < 1) {
            return false;
        }
        double fromSavings = Math.min(1, savings);
        savings -= fromSavings;
        reserve -= 1 - fromSavings;
        return true;
    }

    double balance(long now) {
        update(now);
        return savings + reserve;
    }

    private void update(long now) {
        long elapsed = now - updatedAt;
        if (elapsed > 0) {
            savings *= Math.exp(-elapsed / SAVINGS_LIFE_NANOS);
            reserve = Math.min(RESERVE, reserve + elapsed * RESERVE_PER_NANO);
            updatedAt = now;
        }
    }
}
