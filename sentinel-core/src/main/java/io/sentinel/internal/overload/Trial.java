package io.sentinel.internal.overload;

/** The first calls of a new endpoint, which give it its first baselines. Only the ledger uses it. */
final class Trial {

    static final int CALLS = 16;
    private static final int FEWEST_ENDS = 4;

    /** A call of up to so many times the service's typical one is no long poll. */
    private static final double ORDINARY = 3;

    private final Baseline successes;
    private final Baseline others;
    private int enrolled;

    // Of its calls that are still open, counted anew in each round.
    private int open;
    private double ages;

    Trial(Baseline successes, Baseline others) {
        this.successes = successes;
        this.others = others;
    }

    /** Says whether there was room for the calls. */
    boolean enrol(int calls) {
        if (enrolled >= CALLS) {
            return false;
        }
        enrolled += calls;
        return true;
    }

    void countOpen(int calls, double ageNanos) {
        open += calls;
        ages += calls * ageNanos;
    }

    /** Ends a round's reading, and says whether the baselines are now known. */
    boolean review(Endpoint.Neighbours neighbours) {
        boolean passed = hasSeenEnough(neighbours);
        if (passed) {
            // The quickest calls end first and say little, so the rest are booked at their age.
            if (open > 0) {
                successes.sample.add(open, neighbours.gauge().unqueued(ages / open));
            }
            successes.adoptSample();
            others.adoptSample();
        } else if (open == 0) {
            enrolled = (int) ended();
        }
        open = 0;
        ages = 0;
        return passed;
    }

    private boolean hasSeenEnough(Endpoint.Neighbours neighbours) {
        boolean ordinary = successes.sample.mean() <= ORDINARY * neighbours.typicalNanos();
        // One ordinary call will do, or a service of many endpoints would go unguarded for long.
        int fewest = ordinary && neighbours.known() ? 1 : FEWEST_ENDS;
        // Next to much quicker calls, those that are still open may well be long polls.
        boolean suspect = successes.sample.calls() < fewest || !ordinary;
        return ended() >= fewest && (open == 0 || (!suspect && successes.sample.calls() >= open));
    }

    private double ended() {
        return successes.sample.calls() + others.sample.calls();
    }
}
