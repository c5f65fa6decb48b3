package io.sentinel.internal.overload;

/**
 * The mean time of one kind of call when it meets no queue. The minimum would not do: it makes every spread of service
 * times look like a queue, and a limit built on it shrinks for ever.
 */
final class Baseline {

    /** A difference of so many standard errors is not chance, which gives one in a few hundred times. */
    static final double SIGNIFICANT = 3;

    /** A baseline that one probe raises by this factor rests on a few calls, and is a guess until more confirm it. */
    static final double JUMP = 2.6;

    /** So many calls for each unit of spread give a mean to within an eighth. */
    private static final double ENOUGH_CALLS = 64;

    /** The calls that are remembered for each unit of spread, which give a mean to within 5%. */
    private static final double MEMORY_CALLS = 512;

    /** So many calls that met no queue confirm a guess. */
    private static final double GUESS_CALLS = 8;

    /** Beside a probe's sample, the older calls count as so many, and more for their spread, as things may have changed. */
    private static final double MERGED_CALLS = 16;

    /** They outweigh the sample by no more than this, or a limit that starves its probes could never grow. */
    private static final double MOST_MERGED = 2;

    /** Recent calls that take less than so many baselines may have been slow by chance. */
    private static final double CHANGED = 1.25;

    /** Any sample may raise it by this factor, so that work which has doubled is learned at once. */
    private static final double FREE_RISE = 2;

    /**
     * An open call is longer than the mean by one baseline for each unit of spread. It may carry so many times that, as
     * the spread of rare long calls is known only roughly.
     */
    private static final double MOST_CARRIED = 3;

    private final LatencyStats unqueued = new LatencyStats();
    private final LatencyStats recent = new LatencyStats();

    /** What the running probe has seen. */
    final LatencyStats sample = new LatencyStats();

    /** How many more calls must be measured before the baseline is no longer a guess that may include a queue. */
    private double callsToConfirm;

    private boolean measured;

    /** The work that quick calls have left to the open ones. */
    private double carried;

    boolean isKnown() {
        return unqueued.calls() > 0;
    }

    boolean isGuess() {
        return callsToConfirm > 0;
    }

    /** Whether it is a guess that no call without a queue supports. */
    boolean isPureGuess() {
        return isGuess() && !measured;
    }

    double nanos() {
        return unqueued.mean();
    }

    double spread() {
        return unqueued.spread();
    }

    double calls() {
        return unqueued.calls();
    }

    /** Takes in calls that met no queue. */
    void learn(int calls, double nanos) {
        measured = true;
        callsToConfirm = Math.max(0, callsToConfirm - calls);
        unqueued.add(calls, nanos);
        unqueued.fadeTo(MEMORY_CALLS * (1 + spread()));
    }

    /** Takes in calls that may have met a queue, for want of better ones. */
    void guess(int calls, double nanos) {
        callsToConfirm = GUESS_CALLS;
        unqueued.add(calls, nanos);
    }

    /** Takes in any calls. Load makes no call quicker, so if they clearly beat the baseline, it is out of date. */
    void observe(int calls, double nanos) {
        recent.add(calls, nanos);
        recent.fadeTo(ENOUGH_CALLS * (1 + Math.max(spread(), recent.spread())));
        double atMost = recent.mean() * (1 + SIGNIFICANT * Math.sqrt((1 + spread()) / recent.calls()));
        // Quick calls end first, so a wide spread needs many to have met its long ones.
        if (atMost < nanos() && recent.calls() > ENOUGH_CALLS * (spread() - 1)) {
            scale(atMost / nanos());
        }
    }

    /**
     * The work of each of these calls. It is the baseline on average, but no call did more than it took. The rest is
     * carried by the calls that are still {@code open}, or a cache's hits would show work that its misses have yet to do.
     */
    double workOf(int calls, double nanos, int open) {
        carried = Math.min(carried, (calls + open) * MOST_CARRIED * spread() * nanos());
        double work = Math.min(nanos, nanos() + carried / (calls + open));
        carried += calls * (nanos() - work);
        return work;
    }

    /** How many baselines the recent calls took; at least 1. */
    double recentSlowdown() {
        return Math.max(1, recent.mean() / Math.max(1, nanos()));
    }

    /** If the recent calls were slow, supposes that they met no queue, and that the next take so many times as long. */
    void assumeRecent(double trend) {
        if (recentSlowdown() > CHANGED) {
            assume(recent);
            scale(trend);
        }
    }

    /** Supposes that these calls met no queue, until a probe says otherwise. */
    void assume(LatencyStats calls) {
        unqueued.clear();
        unqueued.add(calls);
        recent.clear();
        callsToConfirm = GUESS_CALLS;
    }

    void copy(Baseline other) {
        unqueued.clear();
        unqueued.add(other.unqueued);
        recent.clear();
        callsToConfirm = other.callsToConfirm;
    }

    void scale(double factor) {
        unqueued.scale(factor);
    }

    /**
     * Merges the sample into what was known, or replaces that if chance cannot explain the difference, and says which.
     *
     * @param outdated whether what was known is wrong in any case
     */
    boolean adoptSample(boolean outdated) {
        double old = nanos();
        double error = sampleError();
        // A few widely spread calls must not raise it far, and a sample that misses the tail must not lower it far.
        double atMost =
                Math.max(FREE_RISE * old, sample.mean() / (outdated ? 1 : Math.exp(SIGNIFICANT * error * error)));
        double atLeast = Math.min(old, sample.mean() * (1 + error));
        boolean replaced = outdated || isGuess() || Math.abs(Math.log(sample.mean() / old)) > SIGNIFICANT * error;
        if (replaced) {
            // The old calls still show the spread.
            scale(sample.mean() / old);
            unqueued.fadeTo(sample.calls());
        } else {
            unqueued.fadeTo(Math.min(MOST_MERGED * sample.calls(), MERGED_CALLS + ENOUGH_CALLS * spread()));
        }
        unqueued.add(sample);
        scale(Math.max(atLeast, Math.min(atMost, nanos())) / nanos());
        callsToConfirm = Math.max(0, callsToConfirm - sample.calls());
        if (nanos() > JUMP * old) {
            callsToConfirm = GUESS_CALLS;
            recent.clear();
        }
        sample.clear();
        return replaced;
    }

    /** The standard error of the logarithm of the sample's mean. */
    double sampleError() {
        return Math.sqrt(Math.log1p(Math.max(spread(), sample.spread()) / Math.max(1, sample.calls())));
    }
}
