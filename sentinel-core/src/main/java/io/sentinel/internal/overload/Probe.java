package io.sentinel.internal.overload;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * One experiment: the limit dips below the useful concurrency, so that the queue empties and calls show their
 * baselines. Nothing else can tell a service that has lost half its workers from one whose calls take twice as long.
 *
 * <p>It waits for the backlog to drain, admits a sample, and keeps the dip until most of the sample has ended, because
 * calls that share cores are slowed by later calls too.
 */
final class Probe {

    private static final double MOST = 0.85;
    private static final int FEWEST_CALLS = 6;
    private static final int MOST_CALLS = 48;
    private static final int MOST_SPANS = 5;

    final int limit;
    final long startedAt;

    private final Set<Baseline> sampled = Collections.newSetFromMap(new IdentityHashMap<>());
    private final double drainedAt;
    private final double wantedCalls;
    private final double spanNanos;
    private boolean sampling;
    private boolean sampleTaken;
    private long samplingSince;
    private int admitted;
    private double endedWork;
    private boolean running = true;

    /** A wide spread makes the dip a little shallower, so that one long call does not hold the only place. */
    Probe(Gauge gauge, double depth, long now) {
        this.limit = (int) Math.max(1, Math.round(depth * gauge.useful() + Math.min(1, gauge.spread() / 2)));
        this.drainedAt = Math.max(limit, gauge.useful());
        this.wantedCalls = Math.min(MOST_CALLS, 12 * gauge.variety());
        this.spanNanos = gauge.span();
        this.startedAt = now;
    }

    boolean isRunning() {
        return running;
    }

    boolean isSampling() {
        return sampling;
    }

    void add(Baseline baseline, int calls, double nanos) {
        sampled.add(baseline);
        endedWork += calls * baseline.nanos();
        baseline.sample.add(calls, nanos);
    }

    /** Moves on by one round, and says whether the result is in. */
    boolean advance(Ledger.Reading reading, long now) {
        if (sampling) {
            admitted += reading.admitted;
            double spans = (now - samplingSince) / spanNanos;
            sampleTaken =
                    (admitted >= wantedCalls && spans >= 0.5) || (admitted >= FEWEST_CALLS && spans >= MOST_SPANS);
            sampling = !sampleTaken;
        } else if (!sampleTaken && reading.inFlight <= drainedAt) {
            sampling = true;
            samplingSince = now;
        }
        return sampleTaken && endedWork >= MOST * (endedWork + reading.probeWork);
    }

    /** Ends it with no result. */
    void abandon() {
        running = false;
        sampled.forEach(baseline -> baseline.sample.fadeTo(0));
        sampled.clear();
    }

    /** Revises the baselines. */
    Result conclude(Drift drift) {
        running = false;
        double before = sampled.stream().mapToDouble(Probe::expected).sum();
        drift.learnFrom(sampled);

        double after = 0;
        double seen = 0;
        double variance = 0;
        double total = 0;
        for (Baseline baseline : sampled) {
            double calls = baseline.sample.calls();
            double time = calls * baseline.sample.mean();
            total += calls;
            seen += time;
            variance += Math.pow(time * baseline.sampleError(), 2);
            baseline.adoptSample();
            after += calls * baseline.nanos();
        }
        sampled.clear();
        return seen == 0
                ? new Result(1, 1, 0, spanNanos)
                : new Result(after / before, seen / before, Math.sqrt(variance) / seen, after / total);
    }

    private static double expected(Baseline baseline) {
        return baseline.sample.calls() * (baseline.isKnown() ? baseline.nanos() : baseline.sample.mean());
    }

    /**
     * @param factor by how much the baselines have changed
     * @param seen the sample's times over the old baselines
     * @param error the relative error of {@code seen}
     * @param meanNanos the new baseline of the sampled calls
     */
    record Result(double factor, double seen, double error, double meanNanos) {}
}
