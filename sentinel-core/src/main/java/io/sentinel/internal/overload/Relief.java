package io.sentinel.internal.overload;

/**
 * Watches for the end of one overload, which is either fewer calls or more capacity.
 *
 * <p>Each has a running sum of evidence that chance rarely carries far, so a clear case is decided at once and a close
 * one takes its time. Lifting the limit by mistake costs a whole new queue.
 */
final class Relief {

    private static final double REMEMBERED_CALLS = 1000;

    private final Gauge gauge;
    private final Completions served = new Completions();

    /** The calls that could have been served, and did not come. */
    private double absent;

    /** The refusals that chance would have caused at full load, and did not. */
    private double spared;

    Relief(Gauge gauge) {
        this.gauge = gauge;
    }

    /** Takes in a round in which no probe held the service back, and says whether the overload is over. */
    boolean hasCome(Ledger.Reading reading, Demand asked, double elapsed) {
        served.roll(Math.exp(-reading.ended.calls() / REMEMBERED_CALLS), reading.ended, elapsed);
        double servable = served.nanos() == 0 ? 0 : served.calls() * elapsed / served.nanos();
        absent = Math.max(0, absent + servable - reading.admitted - asked.refused());

        // A small limit refuses much by chance, which holds U and so itself down. The empty queue gives that away.
        double excusable = 1.8 * (1 - gauge.fullness()) * gauge.chanceLoss();
        spared = Math.max(0, spared + excusable * asked.offered() - asked.refused());

        return (absent > 16 + gauge.limit() / 2 && reading.inFlight < gauge.limit())
                || spared > 4 + 10 * Math.min(5, gauge.variety());
    }
}
