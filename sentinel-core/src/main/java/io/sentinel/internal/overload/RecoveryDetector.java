package io.sentinel.internal.overload;

/**
 * Watches for the end of one overload, which is either fewer calls or more capacity.
 *
 * <p>Each has a cumulative sum of evidence (Page's CUSUM) that chance rarely carries far. A clear case is so decided at
 * once, and a close one takes its time, as lifting the limit by mistake costs a whole new queue.
 */
final class RecoveryDetector {

    /** So many calls give the capacity to within a few percent. */
    private static final double CAPACITY_CALLS = 500;

    /** The calls that must stay away, besides half a limit's worth. Chance explains fewer at any real overload. */
    private static final double ABSENT_CALLS = 16;

    /** The refusals that must fail to happen, for each unit of variety. From simulation. */
    private static final double SPARED_CALLS = 12;

    /** Beyond this variety, that would take too long. */
    private static final double MOST_VARIETY = 4.5;

    /** No limit refuses more than this by chance alone. */
    private static final double MOST_CHANCE_LOSS = 0.2;

    /** Refusals of up to so many times the chance loss count as chance while the queue is empty. From simulation. */
    private static final double CHANCE_MARGIN = 1.8;

    private final LoadEstimator load;
    private final Completions served = new Completions();

    /** Whether the workers had enough to do when the round began, so that it shows the capacity. */
    private boolean busy = true;

    /** The calls that could have been served, and did not come. */
    private double absent;

    /** The refusals that chance would have caused at full load, and did not. */
    private double spared;

    /** {@code pileUp} is what ended while calls piled up, when the workers surely had enough to do. */
    RecoveryDetector(LoadEstimator load, Completions pileUp) {
        this.load = load;
        served.roll(0, pileUp, pileUp.nanos());
    }

    /** Takes in a round in which no probe held the calls back, and says whether the overload is over. */
    boolean hasRecovered(RoundSample sample) {
        if (busy) {
            served.roll(Math.exp(-sample.ended.calls() / CAPACITY_CALLS), sample.ended, sample.nanos);
        }
        busy = sample.backlog() >= load.useful();
        absent = Math.max(0, absent + served.throughput() * sample.nanos - sample.offered());

        // A small limit refuses much by chance, which holds U and so itself down. The empty queue gives that away.
        double room = load.limit() - load.useful();
        double emptiness = 1 - Math.max(0, Math.min(1, load.useful() * (load.slowdown() - 1) / room));
        double chanceLoss = Math.min(MOST_CHANCE_LOSS, load.variety() / 2 / (room + Math.sqrt(load.useful())));
        spared = Math.max(0, spared + CHANCE_MARGIN * emptiness * chanceLoss * sample.offered() - sample.refused);

        return (absent > ABSENT_CALLS + load.limit() / 2 && sample.inFlight < load.limit())
                || spared > SPARED_CALLS * Math.min(MOST_VARIETY, load.variety());
    }
}
