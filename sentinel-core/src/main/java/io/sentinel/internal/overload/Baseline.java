package io.sentinel.internal.overload;

/** What one kind of call takes when nothing is in its way. The wider its times are spread, the longer its memory. */
final class Baseline {

    /** So many calls, times the spread, give a mean to within an eighth. */
    private static final double ENOUGH = 64;

    private static final double MEMORY = 8 * ENOUGH;
    private static final double SURPRISE_SIGMAS = 3;
    private static final double STILL_FALLING = 0.7;

    private final Times unhindered = new Times();
    private final Times recent = new Times();

    /** What the running trial or probe has seen. */
    final Times sample = new Times();

    /** Whether it comes from a sample that may have stood in a queue, and is not worth merging with a better one. */
    private boolean provisional;

    private double drift;

    boolean isKnown() {
        return unhindered.calls() > 0;
    }

    /** Whether it rests on so few calls that any others, queued or not, are better than none. */
    boolean isGuess() {
        return unhindered.calls() < 4;
    }

    double nanos() {
        return unhindered.mean();
    }

    double spread() {
        return unhindered.spread();
    }

    /** Catches up with the {@link Drift}. A settled baseline needs none to fall: {@link #observe} sees to that. */
    void follow(double total, boolean moving) {
        if (moving && (total > drift || (total < drift && provisional))) {
            unhindered.scale(Math.exp(total - drift));
        }
        drift = total;
    }

    /** Takes in calls that met no queue. */
    void learn(int calls, double nanos) {
        unhindered.add(calls, nanos);
        provisional &= unhindered.calls() < ENOUGH;
        unhindered.fadeTo(MEMORY * (1 + spread()));
    }

    /** Takes in any calls. Load makes none quicker, so if they clearly beat the baseline, it is out of date. */
    void observe(int calls, double nanos) {
        recent.add(calls, nanos);
        recent.fadeTo(ENOUGH * (1 + spread()));
        double atMost = recent.mean() * (1 + SURPRISE_SIGMAS * Math.sqrt((1 + spread()) / recent.calls()));
        if (atMost < nanos()) {
            unhindered.scale(atMost / nanos());
        }
    }

    /** Puts the real time of calls in the place of the age at which a trial or probe booked them. */
    void amend(int calls, double bookedNanos, double nanos) {
        if (nanos > bookedNanos) {
            unhindered.add(calls, nanos);
            unhindered.add(-calls, bookedNanos);
        }
    }

    /** Merges the sample into what was known, or replaces that if chance cannot explain the difference. */
    void adoptSample() {
        if (sample.calls() > 0) {
            // One freak call among a few must not raise it far.
            double atMost = isKnown()
                    ? Math.max(2 * nanos(), sample.mean() / Math.pow(1 + 2 * sampleError(), 2))
                    : sample.mean();
            boolean replaced = provisional || isSurprised();
            provisional = !isKnown() || (replaced && sample.mean() < STILL_FALLING * nanos());
            unhindered.fadeTo(replaced ? 0 : ENOUGH * spread());
            unhindered.add(sample);
            unhindered.scale(Math.min(1, atMost / nanos()));
            sample.fadeTo(0);
        }
    }

    private boolean isSurprised() {
        return !isKnown() || Math.abs(Math.log(sample.mean() / nanos())) > SURPRISE_SIGMAS * sampleError();
    }

    /** The relative error that chance gives the sample's mean. */
    double sampleError() {
        return Math.sqrt(Math.max(spread(), sample.spread()) / Math.max(1, sample.calls()));
    }
}
