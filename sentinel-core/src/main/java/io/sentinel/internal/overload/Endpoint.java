package io.sentinel.internal.overload;

import io.sentinel.internal.EngineClock;

/**
 * What is known of one resource's calls: their baselines, and whether they are work that ends or streams that last.
 * Only the ledger writes it.
 */
final class Endpoint {

    /** Whether an endpoint's calls take places under the limit. Those that take none still need one to be free. */
    enum Standing {
        /** Too few have ended to tell. Overload from the first request may let none end, so there is a brief cap. */
        NEW,
        /** They take places. */
        WORK,
        /**
         * They used to end and now hang, as behind a dead dependency. They must not take the others' places, but get a
         * cap of their own for a while, so that the service is not swamped when they move again.
         */
        STUCK,
        /** Streams and long polls, whose number says nothing about load. */
        LASTING
    }

    private static final long REMEMBERED_NANOS = 600 * EngineClock.SECOND;
    private static final long STUCK_NANOS = 30 * EngineClock.SECOND;
    private static final double FAR_SLOWER = 10;
    private static final double HORIZON_BASELINES = 50;
    private static final double OUTLIVING_SHARE = 0.1;
    private static final double OUTLIVING_MEMORY = 32;

    final Baseline successes = new Baseline();
    final Baseline others = new Baseline();

    private final Trial trial = new Trial(successes, others);
    private final long longestNanos;
    private volatile Standing standing = Standing.NEW;
    private volatile int open;
    private volatile boolean exempt;
    private volatile long lastCalled = Long.MAX_VALUE;

    private double horizonNanos;
    private int counted;
    private int succeeded;
    private long crowdedSince;
    private double outliving;
    private long promptCallAt;
    private boolean overtaken;
    private long outlivingSince;
    private long stuckSince;

    /** @param longestNanos calls that usually take longer are streams */
    Endpoint(long longestNanos) {
        this.longestNanos = longestNanos;
        this.horizonNanos = (double) longestNanos;
    }

    Standing standing() {
        return standing;
    }

    boolean holdsPlaces() {
        return standing == Standing.WORK;
    }

    int open() {
        return open;
    }

    /** Whether its calls count toward the cap on {@link Newcomers}, which they soon do not if none ends. */
    boolean isNewcomer() {
        return standing == Standing.NEW && !exempt;
    }

    /**
     * The age at which a cohort's calls are taken for streams or leaks, and no longer counted. It comes sooner once
     * they have been overtaken, as they are then not standing in a queue.
     */
    double horizonNanos(Cohort cohort) {
        return isOvertaken(cohort)
                ? Math.min(horizonNanos, Math.max(longestNanos / 5.0, HORIZON_BASELINES / 2 * successes.nanos()))
                : horizonNanos;
    }

    private boolean isOvertaken(Cohort cohort) {
        return promptCallAt > cohort.openedAt + longestNanos / 10;
    }

    /** Says whether a new cohort is to be among the first calls, by which the endpoint is judged. */
    boolean enrol(Cohort cohort) {
        lastCalled = cohort.openedAt;
        return standing == Standing.NEW && trial.enrol((int) cohort.started());
    }

    /** Counts a cohort's open calls toward the next {@link #review}. */
    void count(Cohort cohort, double ageNanos) {
        counted += cohort.open;
        if (cohort.onTrial && standing == Standing.NEW) {
            trial.countOpen(cohort.open, ageNanos);
        }
    }

    /** Notes calls of a cohort that ended after {@code nanos}, or are given up at that age. */
    void settle(Cohort cohort, int calls, double nanos) {
        boolean outlived = nanos > horizonNanos(cohort);
        outliving += calls / (calls + OUTLIVING_MEMORY) * ((outlived ? 1 : 0) - outliving);
        if (outlived && calls > 0) {
            overtaken = isOvertaken(cohort);
        }
    }

    void succeeded(Cohort cohort, int calls, double nanos) {
        succeeded = Math.min(1 << 20, succeeded + calls);
        if (nanos < 2 * successes.nanos()) {
            promptCallAt = Math.max(promptCallAt, cohort.openedAt);
        }
    }

    /**
     * Ends a round's reading. If the endpoint has just turned out to be work, it returns a guess at its useful
     * concurrency, and otherwise 0.
     */
    int review(Neighbours neighbours, long now) {
        Standing before = standing;
        open = counted;
        counted = 0;
        horizonNanos = nextHorizon(neighbours);
        outlivingSince = outliving > OUTLIVING_SHARE ? outlivingSince : now;
        if (crowdedSince == 0 && neighbours.crowded() && open > 0) {
            crowdedSince = now;
        }
        exempt = succeeded == 0 && crowdedSince != 0 && now - crowdedSince >= Newcomers.PATIENCE_NANOS;
        if (before == Standing.NEW && !trial.review(neighbours)) {
            standing = outliving > OUTLIVING_SHARE ? Standing.LASTING : Standing.NEW;
        } else {
            standing = tried(neighbours.typicalNanos(), now);
        }
        stuckSince = before == Standing.STUCK ? stuckSince : now;
        return before == Standing.NEW && standing == Standing.WORK ? Math.max(1, Math.min(2 * succeeded, open)) : 0;
    }

    private double nextHorizon(Neighbours neighbours) {
        if (standing == Standing.NEW
                && crowdedSince != 0
                && succeeded > 0
                && !neighbours.gauge().hasRate()) {
            // The first calls of a process that starts under load are slow twice over.
            return 3.0 * longestNanos;
        }
        double typical = neighbours.typicalNanos();
        double usual = Math.max((double) longestNanos, HORIZON_BASELINES * Math.min(typical, successes.nanos()));
        if (standing == Standing.WORK && succeeded < Trial.CALLS) {
            // A long poll whose first answers came at once must not hold the places for long.
            double soon = Math.max(HORIZON_BASELINES / 2 * typical, 3 * successes.nanos());
            return Math.min(usual, Math.max(longestNanos / 5.0, soon));
        }
        return usual;
    }

    private Standing tried(double typicalNanos, long now) {
        // Whatever takes this much longer than the rest is waiting for something else, and would drown them out.
        if (successes.nanos() > Math.max(longestNanos / 10.0, FAR_SLOWER * typicalNanos)) {
            return Standing.LASTING;
        }
        boolean working = standing == Standing.WORK || standing == Standing.NEW;
        if (working ? now - outlivingSince < longestNanos / 10 : outliving < OUTLIVING_SHARE / 4) {
            return Standing.WORK;
        }
        // A queue holds up all calls. Where later ones are answered at once, the others are parked on purpose.
        boolean parked = overtaken
                || standing == Standing.LASTING
                || (standing == Standing.STUCK && now - stuckSince > STUCK_NANOS);
        return parked ? Standing.LASTING : Standing.STUCK;
    }

    /** Whether it has been too long since the last call for what was learned to be of use. */
    boolean isStale(long now) {
        return now - REMEMBERED_NANOS >= lastCalled;
    }

    /**
     * What the other endpoints say.
     *
     * @param typicalNanos the baseline of the service's typical call
     * @param known whether that rests on enough calls
     * @param crowded whether the cap on new endpoints is filling up
     */
    record Neighbours(double typicalNanos, boolean known, boolean crowded, Gauge gauge) {}
}
