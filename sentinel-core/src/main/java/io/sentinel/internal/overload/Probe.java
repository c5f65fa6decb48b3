package io.sentinel.internal.overload;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One experiment, like BBR's ProbeRTT: the limit dips below U, so that the queue empties and calls show their baselines.
 * Nothing else can tell a bottleneck that has lost half its workers from one whose calls take twice as long.
 *
 * <p>It waits for the backlog to drain, admits a sample, and keeps the dip until most of the sample has ended, because
 * calls that share cores are slowed by later calls too.
 */
final class Probe {

    /** The share of the sample's work that is waited for. The rest is its tail, which would take far longer. */
    private static final double AWAITED = 0.85;

    /** The calls that are sampled for each unit of variability, which give a mean to within about a quarter. */
    private static final double CALLS_PER_VARIABILITY = 12;

    /** Larger samples cost a small pool more than they tell. */
    private static final double MOST_CALLS = 48;

    /** After so many spans, {@link #FEWEST_CALLS} will do. */
    private static final double SMALL_SAMPLE_SPANS = 5;

    private static final int FEWEST_CALLS = 6;

    /** If even those have not got in after so many spans, the baselines are far too low, and one call will show it. */
    private static final double STALE_SPANS = 15;

    /** A baseline with fewer calls in the sample moves with the others. */
    static final int FEWEST_OWN_CALLS = 4;

    /** An open call is booked at so many times its age, and up to once more where times are widely spread. */
    private static final double OPEN_CALL_AGES = 1.1;

    /** The standard errors by which thinly sampled baselines must differ before all of them are moved. */
    private static final double COMMON_CHANGE_ERRORS = 2;

    /** Calls that have truly slowed alone are learned in steps of this size, which the limit's headroom absorbs. */
    private static final double MOST_RISE_ALONE = 1.25;

    /** Calls that take more than this share of the time of others are of the same kind. */
    private static final double SHORTER = 0.6;

    /** U does not rise by this factor by chance. */
    private static final double OUTGROWN = 3;

    /** A wide spread has the dip filled up to so many times for the sample. */
    private static final double MOST_FILLINGS = 2;

    final int limit;
    final long startedAt;
    final double depth;

    private final Set<Baseline> sampled = new LinkedHashSet<>();
    private final double drainedBelow;
    private final double wantedCalls;
    private final double spanNanos;
    private boolean sampling;
    private long samplingSince;
    private int admitted;
    private double endedWork;
    private boolean running = true;
    private boolean stuck;

    /** A wide spread makes the dip a little shallower, so that one long call does not hold the only place. */
    Probe(LoadEstimator load, double depth, long now) {
        this.limit = (int) Math.max(1, Math.round(depth * load.useful() + Math.min(1, load.spread() / 2)));
        this.drainedBelow = Math.max(limit, (1 + depth) / 2 * load.useful());
        // A large pool admits a large sample in little time, and a wide spread needs one.
        this.wantedCalls = Math.max(
                Math.min(MOST_CALLS, CALLS_PER_VARIABILITY * load.variability()),
                limit * Math.min(MOST_FILLINGS, load.spread()));
        this.spanNanos = load.span();
        this.startedAt = now;
        this.depth = depth;
    }

    boolean isRunning() {
        return running;
    }

    /** Whether it has no sample yet, and the draining backlog has shown a U for which the dip is far too deep. */
    boolean isOutgrown(double useful) {
        return admitted == 0 && depth * useful > OUTGROWN * limit;
    }

    boolean isSampling() {
        return sampling;
    }

    /** Whether it has run for far longer than it would if the baselines were about right. */
    boolean isStuck() {
        return stuck;
    }

    void add(Baseline baseline, int calls, double nanos) {
        sampled.add(baseline);
        endedWork += calls * baseline.nanos();
        baseline.sample.add(calls, nanos);
    }

    void addOpen(Baseline baseline, int calls, long ageNanos) {
        add(baseline, calls, Math.max(1, ageNanos) * (OPEN_CALL_AGES + Math.min(1, baseline.spread())));
    }

    /** Moves on by one round, and says whether the result is in. */
    boolean advance(RoundSample sample, double openWork, long now) {
        admitted += sampling ? sample.admitted : 0;
        stuck = now - startedAt > STALE_SPANS * spanNanos;
        double spans = sampledNanos(now) / spanNanos;
        boolean sampleTaken =
                admitted >= (spans >= STALE_SPANS ? 1 : spans >= SMALL_SAMPLE_SPANS ? FEWEST_CALLS : wantedCalls);
        sampling = !sampleTaken && sample.inFlight <= drainedBelow;
        if (sampling && samplingSince == 0) {
            samplingSince = now;
        }
        return sampleTaken && endedWork >= AWAITED * (endedWork + openWork);
    }

    /** The time since the backlog had drained. */
    double sampledNanos(long now) {
        return samplingSince == 0 ? 0 : (double) (now - samplingSince);
    }

    boolean hasEndedCalls() {
        return endedWork > 0;
    }

    /** What the sample says so far. */
    Result peek() {
        return compare(sampled);
    }

    /** Ends it with no result. */
    void abandon() {
        running = false;
        sampled.forEach(baseline -> baseline.sample.clear());
    }

    /**
     * Revises the baselines. Of many endpoints a sample has each once or not at all. Those are a fair draw from the
     * rest, so what they show together is applied to all of them.
     *
     * @param outdated whether the old baselines are known to be wrong
     */
    Result conclude(List<Endpoint> members, boolean outdated) {
        running = false;
        // An endpoint may have moved to another bottleneck, whose probe has used its sample up.
        sampled.removeIf(baseline -> baseline.sample.calls() == 0);
        members.forEach(Probe::discountWait);
        Result all = compare(sampled);
        List<Baseline> thin = sampled.stream().filter(Probe::isThin).toList();
        Result common = compare(thin);
        double before = expected(sampled);
        if (thin.stream().mapToDouble(each -> each.sample.calls()).sum() >= FEWEST_CALLS
                && Math.abs(Math.log(common.seen)) > COMMON_CHANGE_ERRORS * common.error) {
            for (Endpoint member : members) {
                for (Baseline baseline : List.of(member.baseline, member.smallBaseline)) {
                    baseline.scale(isThin(baseline) ? common.seen : 1);
                }
            }
        }
        double after = 0;
        Set<Baseline> replaced = new HashSet<>();
        for (Baseline baseline : sampled) {
            double calls = baseline.sample.calls();
            if (baseline.adoptSample(outdated)) {
                replaced.add(baseline);
            }
            after += calls * baseline.nanos();
        }
        // Their waits were measured against the old baselines.
        members.stream().filter(member -> replaced.contains(member.baseline)).forEach(member -> member.sharing.clear());
        return new Result(before == 0 ? 1 : after / before, all.seen, all.error);
    }

    /**
     * A queue that the dip has left shows most in short calls, and would raise their baseline and so the next dip. Small
     * tenants' calls that are shorter than the other calls of their endpoint therefore count as little more slowed.
     */
    private static void discountWait(Endpoint member) {
        double others = Math.max(member.baseline.nanos(), member.baseline.sample.mean());
        boolean shorter = member.smallBaseline.sample.mean() < SHORTER * others;
        if (shorter && (member.baseline.sample.calls() > 0 || member.baseline.isGuess())) {
            double most = MOST_RISE_ALONE * Math.max(1, compare(List.of(member.baseline)).seen);
            member.smallBaseline.sample.scale(Math.min(1, most / compare(List.of(member.smallBaseline)).seen));
        }
    }

    private static boolean isThin(Baseline baseline) {
        return baseline.sample.calls() < FEWEST_OWN_CALLS;
    }

    private static Result compare(Collection<Baseline> baselines) {
        double seen = 0;
        double variance = 0;
        for (Baseline baseline : baselines) {
            seen += baseline.sample.total();
            variance += Math.pow(baseline.sample.total() * baseline.sampleError(), 2);
        }
        double expected = expected(baselines);
        return expected == 0 ? new Result(1, 1, 0) : new Result(1, seen / expected, Math.sqrt(variance) / seen);
    }

    private static double expected(Collection<Baseline> baselines) {
        return baselines.stream()
                .mapToDouble(each -> each.sample.calls() * each.nanos())
                .sum();
    }

    /**
     * @param change by how much the baselines were changed
     * @param seen the sample's times over the old baselines
     * @param error the relative standard error of {@code seen}
     */
    record Result(double change, double seen, double error) {

        /** A sample differs from the baselines when it is off by more than this and its own error. */
        private static final double TOLERANCE = 0.15;

        /** From this difference on, the next probe comes early. */
        private static final double DOUBT = 0.1;

        boolean isQuicker() {
            return seen < 1 - TOLERANCE - error;
        }

        boolean isSlower() {
            return seen > 1 + TOLERANCE + error;
        }

        boolean isDoubtful() {
            return Math.abs(Math.log(seen)) > DOUBT + error / 2;
        }
    }
}
