package io.sentinel.internal.overload;

/**
 * What has happened since a bottleneck's calls began to pile up beyond its limit. Its shape is told from the slow calls
 * alone, as the prompt ones, such as the hits of a cache, never stood in it.
 */
final class Pile {

    /** The present is this last part of the pile's age. */
    private static final double PRESENT = 0.25;

    /** A pile that grows evenly is twice its own mean, and one that stands equals it. This lies between the two. */
    private static final double GROWING = 1.4;

    /** It creeps while it gains less than this for each call that leaves it. */
    private static final double CREEPING = 0.33;

    /** The gain must be below that by so many standard errors, as a test of few calls can miss a queue. */
    private static final double CREEPING_ERRORS = 1.5;

    /** In a queue that grows evenly, the present calls take 1.5 times the mean. Without one they take the mean. */
    private static final double SLOWING = 1.1;

    /** A few calls can be alike by chance, so this much, shared among them, is added to their spread. */
    private static final double UNSEEN_SPREAD = 0.5;

    /** The slow calls end at a level rate when that is less than so many times its mean. */
    private static final double LEVEL = 1.25;

    /** At this U, even a single worker would often be idle. */
    private static final double IDLE = 0.7;

    /** Calls that stand in one queue at one time have far less spread than this. */
    private static final double UNEQUAL = 0.5;

    /** The first so many calls of a pile have met a short queue at most, and are enough for a rough mean. */
    private static final double FIRST_CALLS = 10;

    /** They can be compared with the present calls once the pile is so many times as high as they found it. */
    private static final double FAR_HIGHER = 2;

    /** The calls that have ended since it began, and those that have in the present. */
    final Completions ended = new Completions();

    final Completions present = new Completions();

    // The slow ones among the same, and among its first calls.
    private final LatencyStats slow = new LatencyStats();
    private final LatencyStats slowNow = new LatencyStats();
    private final LatencyStats slowFirst = new LatencyStats();

    /** The backlog before it began, now, and summed over its time. */
    private final double base;

    private double height;
    private double area;

    /** When its first calls had come, and how high it was then. */
    private long firstCallsUntil;

    private double firstHeight;

    Pile(double base) {
        this.base = base;
    }

    void add(RoundSample sample, long now) {
        ended.roll(1, sample.ended, sample.nanos);
        double keep = Math.exp(-sample.nanos / (PRESENT * ended.nanos()));
        present.roll(keep, sample.ended, sample.nanos);
        slowNow.fadeTo(keep * slowNow.calls());
        for (RoundSample.Slow calls : sample.slow) {
            slow.add(calls.count(), calls.nanos());
            slowNow.add(calls.count(), calls.nanos());
            slowFirst.add(calls.admittedAt() < firstCallsUntil ? calls.count() : 0, calls.nanos());
        }
        height = sample.backlog();
        area += height * sample.nanos;
        if (firstHeight < base + FIRST_CALLS) {
            firstHeight = height;
            firstCallsUntil = now;
        }
    }

    double ageNanos() {
        return ended.nanos();
    }

    /** Whether slow calls end, and no more of them than before. Until then they may be catching up with the arrivals. */
    boolean isLevel() {
        return slowNow.calls() >= 1 && LoadEstimator.isSlowed(present) && speedUp() <= LEVEL;
    }

    boolean isGrowing() {
        return (height - base) / (area / ageNanos() - base) > GROWING * Math.max(1, speedUp());
    }

    /** Whether it grows so slowly that a test can be afforded. */
    boolean isCreeping(double variability) {
        return height - base + CREEPING_ERRORS * Math.sqrt(slow.calls() * variability) < CREEPING * slow.calls();
    }

    /** The number in flight also swings with the arrivals, but only a queue makes the calls slower with it. */
    boolean isSlowing() {
        double error = Math.sqrt((slowNow.spread() + UNSEEN_SPREAD / slowNow.calls()) / slowNow.calls());
        return slowNow.mean() > (SLOWING + Baseline.SIGNIFICANT * error) * slow.mean();
    }

    /**
     * Whether it lacks a mark of a queue. That keeps a worker busy, and holds up most calls, all about equally, and the
     * more the higher it is.
     *
     * @param ownSpread that of the calls' times before it began, which shared cores would keep
     */
    boolean isNoQueue(double ownSpread) {
        double rise = height / ((base + firstHeight) / 2);
        // A queue would have slowed the calls by that factor, and anything else not at all. Its root lies between.
        boolean asSlowAtFirst = rise > FAR_HIGHER && slowNow.mean() < Math.sqrt(rise) * slowFirst.mean();
        return ended.useful() < IDLE
                || slow.calls() < ended.calls() / 2
                || slowNow.spread() > ownSpread + UNEQUAL
                || asSlowAtFirst;
    }

    private double speedUp() {
        return (slowNow.calls() / present.nanos()) / (slow.calls() / ended.nanos());
    }

    /** Only this share of the calls so far was of endpoints that are still here. Those that have left were prompt. */
    void retain(double share) {
        ended.retain(share);
        present.retain(share);
    }
}
