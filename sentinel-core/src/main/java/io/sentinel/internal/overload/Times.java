package io.sentinel.internal.overload;

/** The mean and spread of some calls' times, in nanoseconds. */
final class Times {

    /** Beyond this, one freak call would say more about the spread than all the others. */
    private static final double WIDEST = 6;

    private static final double FEW = 100;

    private double calls;
    private double sum;
    private double squares;

    void add(double count, double nanos) {
        calls += count;
        sum += count * nanos;
        squares += count * nanos * nanos;
    }

    void add(Times more) {
        calls += more.calls;
        sum += more.sum;
        squares += more.squares;
    }

    /** Lets what is here count as no more than so many calls. */
    void fadeTo(double most) {
        if (calls > most) {
            double keep = most / calls;
            calls = most;
            sum *= keep;
            squares *= keep;
        }
    }

    /** Keeps the spread. */
    void scale(double factor) {
        sum *= factor;
        squares *= factor * factor;
    }

    double calls() {
        return calls;
    }

    double mean() {
        return calls == 0 ? 0 : sum / calls;
    }

    /** The variance over the squared mean: 0 if all take the same time, 1 if exponential, more for a heavy tail. */
    double spread() {
        double seen = sum == 0 ? 0 : Math.max(0, squares * calls / (sum * sum) - 1);
        // Few calls seldom include the tail, so whatever hints at one is taken for more.
        return Math.min(WIDEST, seen * (1 + 2 * Math.min(1, seen) * FEW / (FEW + calls)));
    }
}
