package io.sentinel.internal.overload;

/** The mean and the spread of some calls' times, in nanoseconds. */
final class LatencyStats {

    /** Beyond this spread, one freak call would say more than all the others. */
    private static final double WIDEST_SPREAD = 6;

    private double calls;
    private double sum;
    private double squares;

    void add(double count, double nanos) {
        calls += count;
        sum += count * nanos;
        squares += count * nanos * nanos;
    }

    void add(LatencyStats more) {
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

    void clear() {
        fadeTo(0);
    }

    /** Multiplies every time, which keeps the spread. */
    void scale(double factor) {
        sum *= factor;
        squares *= factor * factor;
    }

    double calls() {
        return calls;
    }

    double total() {
        return sum;
    }

    double mean() {
        return calls == 0 ? 0 : sum / calls;
    }

    /** The squared coefficient of variation: 0 if all calls take the same time, 1 if exponential, more for a long tail. */
    double spread() {
        return sum == 0 ? 0 : Math.min(WIDEST_SPREAD, Math.max(0, squares * calls / (sum * sum) - 1));
    }
}
