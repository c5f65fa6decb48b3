package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

/** How many calls one endpoint gets while all is well. */
final class UsualTraffic {

    /** Long enough to average out bursts, and short enough to follow the time of day. */
    static final double MEMORY_NANOS = 10.0 * SECOND;

    /** It starts from this much silence, so that a flood from the first call is never usual. */
    private static final double FIRST_SILENCE_NANOS = 500.0 * MILLISECOND;

    private final Baseline baseline;
    private double calls;
    private double nanos = FIRST_SILENCE_NANOS;

    UsualTraffic(Baseline baseline) {
        this.baseline = baseline;
    }

    void add(int admitted, double roundNanos) {
        double keep = 1 - Math.min(1, roundNanos / MEMORY_NANOS);
        calls = calls * keep + admitted;
        nanos = nanos * keep + roundNanos;
    }

    boolean isUnknown() {
        return calls == 0;
    }

    /** How many of those calls are in flight on average, if none waits. */
    double concurrency() {
        return baseline.nanos() * calls / nanos;
    }

    /** The most that chance makes of that. */
    int mostInFlight() {
        return (int) Math.ceil(concurrency() + Baseline.SIGNIFICANT * Math.sqrt(concurrency()) + 1);
    }
}
