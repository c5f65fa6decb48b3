package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.AdaptiveStatus.State;
import java.time.Duration;

/**
 * What one bottleneck is doing, averaged over rounds, and the two numbers that follow from it.
 *
 * <p>One number would not do. Four workers at 80% load have a queue of 25 now and then by chance, which must pass. Under
 * overload the same four need a limit near 8, as the queue is then always full. So there is a loose {@link #ceiling} for
 * detecting an overload, and a tight {@link #limit} for shedding. With 16 workers and steady times they are 72 and 29.
 */
final class LoadEstimator {

    /** No client notices this wait, and the scheduler alone can cause it. */
    static final double HARMLESS_WAIT_NANOS = 5.0 * MILLISECOND;

    /** Calls are slowed when they take so many baselines, plus the harmless wait. */
    static final double SLOWED = 1.5;

    /** A round is a quarter of a call, so that a limit acts before the calls that it admitted have ended. */
    private static final double ROUNDS_PER_CALL = 4;

    /** Shorter rounds would cost more than they show. */
    static final double SHORTEST_ROUND_NANOS = 5.0 * MILLISECOND;

    /** Longer rounds would let a surge in unseen. */
    static final double LONGEST_ROUND_NANOS = 100.0 * MILLISECOND;

    /** So many calls show the shape of their times. */
    private static final double SHAPE_CALLS = 1000;

    /** So many calls for each unit of variability give U to within a fifth, which the headroom absorbs. */
    private static final double STEADY_CALLS = 32;

    /** Calls that take fewer baselines than this did not wait behind a full limit, which adds a half. */
    private static final double UNHINDERED = 1.35;

    /** U is averaged over at least so many spans, as calls that began together also end together. */
    private static final double SHORTEST_MEMORY_SPANS = 4;

    /** U is averaged over at most so many spans, so that a bottleneck with few calls still follows a change. */
    private static final double LONGEST_MEMORY_SPANS = 40;

    /** The limit over U. The queue is then half as long as there are workers, and a limit that is too low grows by half. */
    static final double HEADROOM = 1.5;

    /** More headroom for each standard deviation of the times, as U is then less certain. From simulation. */
    private static final double HEADROOM_PER_DEVIATION = 0.35;

    /** The most places that are added so that a few long calls cannot block a small pool. From simulation. */
    private static final double PLACES_FOR_LONG_CALLS = 4;

    /** At 80% load, a queue is longer than this for each unit of variability under 1% of the time. */
    private static final double CHANCE_QUEUE = 15;

    /** So many more make that once in minutes where times are steady, and delay a large pool by very little. */
    private static final double SPARE_QUEUE = 12;

    /** Beyond this variability, the queue that chance allows would be no protection at all. */
    private static final double MOST_VARIABILITY = 4.5;

    /** Headroom grows with the deviation up to this, beyond which the queue would be too long. */
    private static final double MOST_DEVIATION = 2;

    /** With one place, nothing would wait and U could never show that there is room for more. */
    private static final double LOWEST_LIMIT = 2;

    /** A span covers two rounds at least, so that no decision rests on one. */
    private static final double SHORTEST_SPAN_NANOS = 2 * SHORTEST_ROUND_NANOS;

    /** The last span or so. */
    private final Completions latest = new Completions();

    /** Enough calls for a steady U. */
    private final Completions recent = new Completions();

    /** Enough calls for the shape of their times. */
    private final Completions shape = new Completions();

    private double admitted;
    private double offered;

    /** {@code atFullSpeed} is false while a probe or a pause holds the calls back, as U is what the bottleneck can do. */
    void add(RoundSample sample, boolean atFullSpeed) {
        shape.roll(Math.exp(-sample.ended.calls() / SHAPE_CALLS), sample.ended, sample.nanos);
        latest.roll(Math.exp(-sample.nanos / span()), sample.ended, sample.nanos);
        latest.excuse(sample.carried);
        double keep = keep(sample.nanos);
        if (atFullSpeed) {
            recent.roll(keep, sample.ended, sample.nanos);
            recent.excuse(sample.carried);
            if (sample.refused > 0 && showsRoom(latest)) {
                raiseTo(latest);
            }
        }
        admitted = admitted * keep + Math.max(0, sample.admitted);
        offered = offered * keep + Math.max(0, sample.admitted) + sample.refused;
    }

    /** Whether these calls show beyond chance that only the limit holds U down, which may then rise at once. */
    private boolean showsRoom(Completions calls) {
        double error = Math.sqrt(spread() / calls.calls());
        return calls.meanLatency() < (UNHINDERED - 2 * error) * calls.meanBaseline();
    }

    /** The share of a recent average that is kept after so long. */
    double keep(double nanos) {
        double steadyNanos = STEADY_CALLS * variability() * shape.meanBaseline() / Math.max(1, useful());
        return Math.exp(-nanos
                / Math.min(LONGEST_MEMORY_SPANS * span(), Math.max(SHORTEST_MEMORY_SPANS * span(), steadyNanos)));
    }

    /** Takes U from a stretch in which the workers were surely busy, if that says more. */
    void raiseTo(Completions busy) {
        if (busy.useful() > useful()) {
            recent.roll(0, busy, busy.nanos());
        }
    }

    /** The baselines have turned out to be so many times what was thought. */
    void rebase(double factor) {
        latest.rebase(factor);
        recent.rebase(factor);
        shape.rebase(factor);
    }

    /** Only this share of the calls so far was of endpoints that are still here. */
    void retain(double share) {
        latest.retain(share);
        recent.retain(share);
        shape.retain(share);
    }

    /** Takes over the calls of a bottleneck that has turned out to be the same. */
    void absorb(LoadEstimator other) {
        latest.absorb(other.latest);
        recent.absorb(other.recent);
        shape.absorb(other.shape);
    }

    /** The useful concurrency, U. */
    double useful() {
        return recent.useful();
    }

    /** The same, but following a rise at once. */
    double mostUseful() {
        return Math.max(useful(), latest.useful());
    }

    /** Above nearly every queue that chance makes. */
    double ceiling() {
        double useful = mostUseful();
        double busyByChance = useful + Baseline.SIGNIFICANT * Math.sqrt(useful);
        return Math.max(busyByChance + useful, limit())
                + SPARE_QUEUE
                + CHANCE_QUEUE * Math.min(MOST_VARIABILITY, variability());
    }

    /** Enough waiting calls that no worker idles for long. The number in flight varies by about the square root of U. */
    double limit() {
        double forLongCalls = Math.min(PLACES_FOR_LONG_CALLS, HEADROOM * (variability() - 1));
        double forUncertainty = HEADROOM_PER_DEVIATION * Math.min(MOST_DEVIATION, Math.sqrt(spread())) * useful();
        return Math.max(
                LOWEST_LIMIT, HEADROOM * useful() + Math.sqrt(useful()) + Math.max(forLongCalls, forUncertainty));
    }

    /** The mean wait of the latest calls, without the server's own queue. */
    double waitNanos() {
        return (isMoving() ? latest : recent).meanWait();
    }

    /** The time of recent calls over their baselines. */
    double slowdown() {
        return recent.meanLatency() / Math.max(1, recent.meanBaseline());
    }

    boolean isSlowed() {
        return isSlowed(latest);
    }

    static boolean isSlowed(Completions calls) {
        return isSlowed(calls.meanLatency(), calls.meanBaseline());
    }

    static boolean isSlowed(double nanos, double baselineNanos) {
        return nanos >= SLOWED * baselineNanos + HARMLESS_WAIT_NANOS;
    }

    boolean isMoving() {
        return latest.calls() >= 1;
    }

    /** The latest calls that ended, for each nanosecond. */
    double throughput() {
        return latest.throughput();
    }

    /** The same, but steadier. */
    double recentThroughput() {
        return recent.throughput();
    }

    double admittedShare() {
        return offered == 0 ? 1 : admitted / offered;
    }

    /** The baseline of the calls that do most of the work, which is how long the bottleneck takes to react. */
    double span() {
        return Math.max(SHORTEST_SPAN_NANOS, shape.span());
    }

    double roundNanos() {
        return Math.max(SHORTEST_ROUND_NANOS, Math.min(LONGEST_ROUND_NANOS, shape.meanBaseline() / ROUNDS_PER_CALL));
    }

    /** 0 before any call has ended. */
    double meanBaseline() {
        return shape.meanBaseline();
    }

    double spread() {
        return shape.spread();
    }

    double variability() {
        return shape.variability();
    }

    AdaptiveStatus status(State state, int limit, int inFlight) {
        Duration latency = Duration.ofNanos((long) recent.meanLatency());
        Duration baseline = Duration.ofNanos((long) recent.meanBaseline());
        return new AdaptiveStatus(state, limit, inFlight, useful(), latency, baseline);
    }
}
