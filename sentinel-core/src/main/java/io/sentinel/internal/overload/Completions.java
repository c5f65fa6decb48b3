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

    /** Time that calls spent in the server's own queue. */
    private double delayed;

    /** One baseline's time in which so many calls were served at once. */
    static Completions of(int concurrency, double baselineNanos) {
        Completions assumed = new Completions();
        assumed.add(concurrency, baselineNanos, baselineNanos, 0);
        assumed.time = baselineNanos;
        return assumed;
    }

    void excuse(double nanos) {
        excused += nanos;
    }

    /** Adds time that calls spent waiting before they were timed. */
    void delay(double nanos) {
        delayed += nanos;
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
        delayed = delayed * keep + round.delayed;
    }

    /** The baselines have turned out to be so many times what was thought. */
    void rebase(double factor) {
        work *= factor;
        excused *= excused < 0 ? factor : 1;
        squares *= factor * factor;
        variances *= factor * factor;
    }

    /** Keeps a share of the calls, and all of the time. */
    void retain(double share) {
        double before = time;
        roll(share, new Completions(), 0);
        time = before;
    }

    /** Adds calls that ended during the same time, at their own rate. */
    void absorb(Completions other) {
        Completions share = new Completions();
        share.roll(0, other, 0);
        share.retain(other.time == 0 ? 0 : time / other.time);
        roll(1, share, 0);
    }

    /** The calls for each nanosecond. */
    double throughput() {
        return time == 0 ? 0 : calls / time;
    }

    double nanos() {
        return time;
    }

    double calls() {
        return calls;
    }

    /** The useful concurrency, U. */
    double useful() {
        return time == 0 ? 0 : Math.max(0, work + excused) / time;
    }

    double meanLatency() {
        return calls == 0 ? 0 : (latency + delayed) / calls;
    }

    /** By how much the calls outlasted their baselines once they had been admitted. */
    double meanWait() {
        return calls == 0 ? 0 : Math.max(0, latency - work) / calls;
    }

    double meanBaseline() {
        return calls == 0 ? 0 : work / calls;
    }

    /** The baseline of the calls that do most of the work, which is how long the service takes to react. */
    double span() {
        return work == 0 ? 0 : squares / work;
    }

    /** The {@linkplain LatencyStats#spread spread} within endpoints, which is how little their baselines can be trusted. */
    double spread() {
        return squares == 0 ? 0 : variances / squares;
    }

    /** One plus the spread of all calls together, to which the length of a chance queue is proportional. */
    double variability() {
        return work == 0 ? 1 : (squares + variances) * calls / (work * work);
    }
}
