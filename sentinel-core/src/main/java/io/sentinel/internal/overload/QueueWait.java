package io.sentinel.internal.overload;

import java.util.List;

/** How long calls wait at one bottleneck. A pool makes all wait equally long, but shared cores slow each in proportion. */
final class QueueWait {

    /** Few calls in one queue wait for longer than so many times its mean wait, and one long call. */
    private static final double LONGEST_WAITS = 2;

    /** So many overdue calls of one endpoint are no chance. */
    private static final int FEWEST_OVERDUE = 8;

    private final LoadEstimator load;

    // The wait, or 0 if there is no queue, and the baseline of the calls that show it.
    private double nanos;
    private double waitersBaseline;

    QueueWait(LoadEstimator load) {
        this.load = load;
    }

    /** The calls that end show the wait, if they have {@code piledUp}. Those that do not end show it by their age. */
    void measure(List<Endpoint> members, boolean piledUp) {
        nanos = piledUp && load.waitNanos() > LoadEstimator.HARMLESS_WAIT_NANOS ? load.waitNanos() : 0;
        waitersBaseline = load.meanBaseline();
        int most = FEWEST_OVERDUE - 1;
        for (Endpoint member : members) {
            double wait = member.meanAgeNanos() - member.baseline.nanos();
            if (member.kind() == StreamDetector.Kind.SETTLED
                    && member.overdue() > Math.max(most, member.open() / 2)
                    && wait > nanos) {
                most = member.overdue();
                nanos = wait;
                waitersBaseline = member.baseline.nanos();
            }
        }
    }

    boolean exists() {
        return nanos > 0;
    }

    /** The least that a call with this baseline waits if it stands in the queue. */
    double shortest(double baselineNanos) {
        return nanos * Math.min(1, baselineNanos / Math.max(1, waitersBaseline));
    }

    /** The most, going by the calls that end. */
    double longest(double baselineNanos) {
        double length = Math.max(1, baselineNanos / Math.max(1, load.meanBaseline()));
        return LONGEST_WAITS * load.waitNanos() * length + load.span();
    }

    /** Whether an endpoint's calls hang elsewhere: none of them ends, while the queue moves on past them. */
    boolean hasLeftBehind(Endpoint member) {
        double baseline = member.baseline.nanos();
        return load.isMoving()
                && !member.isQueueing()
                && member.overdue() >= FEWEST_OVERDUE
                && member.meanAgeNanos() > baseline + longest(baseline);
    }

    /**
     * What a call that has just taken so long would have taken without the queue. Of the answers for a pool and for
     * shared cores it is the longer, as a baseline that is too low starves the probes that would correct it.
     */
    double without(double callNanos) {
        return exists()
                ? Math.max(callNanos * waitersBaseline / (waitersBaseline + nanos), callNanos - nanos)
                : callNanos;
    }
}
