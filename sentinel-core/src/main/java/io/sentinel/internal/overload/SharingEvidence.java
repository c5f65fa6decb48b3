package io.sentinel.internal.overload;

/**
 * Tests whether one endpoint's calls stand in a bottleneck's queue. If they do, they outlast their baseline by about
 * the wait of the others. If they outlast it by less than half of that, and chance cannot explain it, they do not.
 */
final class SharingEvidence {

    /** The calls that are remembered. More would make the test slow to see a change. */
    private static final double TESTED_CALLS = 256;

    /** Times vary by at least a seventh, however alike the first few were. */
    private static final double LEAST_SPREAD = 0.02;

    /** A wait below this share of the baseline is lost in the baseline's own error. */
    static final double VISIBLE_WAIT = 0.25;

    private final LatencyStats excesses = new LatencyStats();
    private final LatencyStats expectedWaits = new LatencyStats();

    /** Takes in calls that would have waited {@code expectedWaitNanos} if they shared the queue. */
    void add(int calls, double nanos, Baseline baseline, double expectedWaitNanos) {
        if (expectedWaitNanos > VISIBLE_WAIT * baseline.nanos()) {
            // A pure guess may itself include the wait, so the whole time of the calls then counts.
            excesses.add(calls, nanos - (baseline.isPureGuess() ? 0 : baseline.nanos()));
            excesses.fadeTo(TESTED_CALLS);
            expectedWaits.add(calls, expectedWaitNanos);
            expectedWaits.fadeTo(TESTED_CALLS);
        }
    }

    void clear() {
        excesses.clear();
        expectedWaits.clear();
    }

    /** Whether the calls so far look more like waiting than not. Until they do, the endpoint is spared. */
    boolean suggestsWait(Baseline baseline) {
        return excesses.calls() > 0 && excesses.mean() - error(baseline) > expectedWaits.mean() / 2;
    }

    boolean showsNoWait(Baseline baseline) {
        return excesses.calls() > 0
                && excesses.mean() + Baseline.SIGNIFICANT * error(baseline) < expectedWaits.mean() / 2;
    }

    /** The standard error of the mean excess. A baseline of few calls says little about the spread. */
    private double error(Baseline baseline) {
        double spread = Math.max(LEAST_SPREAD, Math.max(baseline.spread(), 1 / (1 + baseline.calls())));
        return baseline.nanos() * Math.sqrt(spread * (1 / excesses.calls() + 1 / baseline.calls()));
    }
}
