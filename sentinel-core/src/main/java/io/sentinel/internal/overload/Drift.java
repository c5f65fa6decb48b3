package io.sentinel.internal.overload;

import java.util.Collection;

/**
 * How far the baselines of rarely called endpoints have moved together, as a logarithm.
 *
 * <p>A probe samples a few dozen calls, so of a service with many endpoints it sees each once or not at all. Those that
 * it sees so thinly are a fair draw from the rest, and what they show together is applied to all of them. A baseline
 * {@linkplain Baseline#follow follows} when it is next used.
 */
final class Drift {

    private static final int THIN = 4;
    private static final int FEWEST_CALLS = 6;
    private static final double SIGMAS = 2;

    private double total;

    double total() {
        return total;
    }

    /** Takes in a probe's samples, before their baselines adopt them. */
    void learnFrom(Collection<Baseline> sampled) {
        double calls = 0;
        double before = 0;
        double seen = 0;
        double variance = 0;
        for (Baseline baseline : sampled) {
            if (isThin(baseline)) {
                double time = baseline.sample.calls() * baseline.sample.mean();
                calls += baseline.sample.calls();
                seen += time;
                before += baseline.sample.calls() * baseline.nanos();
                variance += Math.pow(time * baseline.sampleError(), 2);
            }
        }
        if (calls >= FEWEST_CALLS && Math.abs(Math.log(seen / before)) > SIGMAS * Math.sqrt(variance) / seen) {
            total += Math.log(seen / before);
        }
        sampled.forEach(baseline -> baseline.follow(total, isThin(baseline)));
    }

    private static boolean isThin(Baseline baseline) {
        return baseline.isKnown() && baseline.sample.calls() < THIN;
    }
}
