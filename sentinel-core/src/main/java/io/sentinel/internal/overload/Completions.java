package io.sentinel.internal.overload;

/** The calls that ended in a stretch of time. All times are in nanoseconds. */
final class Completions {

    private double time;
    private double calls;
    private double latency;

    // Sums over the calls: of their baselines, of the squares of those, and of their variances.
    private double work;
    private double squares;
    private double variances;

    /** Time that calls spent in flight without being a load, which explains their places and nothing else. */
    private double excused;

    void excuse(double nanos) {
        excused += nanos;
    }

    /** Adds time that calls spent waiting before they were timed. */
    void delay(double nanos) {
        latency += nanos;
    }

    void add(int count, double nanos, double baselineNanos, double spread) {
        double square = count * baselineNanos * baselineNanos;
        calls += count;
        latency += count * nanos;
        work += count * baselineNanos;
        squares += square;
        variances += square * spread;
    }

    /** Keeps a share of what is here, and adds a round that took {@code nanos}. */
    void roll(double keep, Completions round, double nanos) {
        time = time * keep + nanos;
        calls = calls * keep + round.calls;
        latency = latency * keep + round.latency;
        work = work * keep + round.work;
        squares = squares * keep + round.squares;
        variances = variances * keep + round.variances;
        excused = excused * keep + round.excused;
    }

    /** The baselines have turned out to be so many times what was thought. */
    void rebase(double factor) {
        work *= factor;
        squares *= factor * factor;
        variances *= factor * factor;
    }

    double nanos() {
        return time;
    }

    double calls() {
        return calls;
    }

    /** The useful concurrency, U. */
    double useful() {
        return time == 0 ? 0 : (work + excused) / time;
    }

    double meanLatency() {
        return calls == 0 ? 0 : latency / calls;
    }

    double meanBaseline() {
        return calls == 0 ? 0 : work / calls;
    }

    /** The baseline of the calls that do most of the work, which is how long the service takes to react. */
    double span() {
        return work == 0 ? 0 : squares / work;
    }

    /** The {@linkplain Times#spread spread} within endpoints, which is how little their baselines can be trusted. */
    double spread() {
        return squares == 0 ? 0 : variances / squares;
    }

    /** One plus the spread of all calls together, to which the length of a chance queue is proportional. */
    double variety() {
        return work == 0 ? 1 : (squares + variances) * calls / (work * work);
    }
}
