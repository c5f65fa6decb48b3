package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.metric.AdaptiveStatus;
import java.time.Duration;

/**
 * What the service is doing, averaged over rounds, and the two limits that follow from it.
 *
 * <p>No one limit will do. Four workers at 80% load have a chance queue of 25 now and then, which must pass; under
 * overload the same four need a limit near 8, as the queue is then always full. So there is a loose {@link #ceiling}
 * and a tight {@link #limit}. With 16 workers and steady times they are 60 and 29.
 *
 * <p>Times are measured in {@linkplain #span spans}, so that a service of 10 ms and one of 1 s behave alike.
 */
final class Gauge {

    /** Calls are well while they take less than this many baselines, plus a wait that no client would notice. */
    static final double SLOWED = 1.5;

    private static final double HARMLESS_WAIT = 5.0 * MILLISECOND;
    private static final double SHORTEST_ROUND = 5.0 * MILLISECOND;
    private static final double LONGEST_ROUND = 100.0 * MILLISECOND;
    private static final double USUAL_CALLS = 1000;

    /** A queue that clears in this time is a cheap price for learning whether it was one. */
    static final double BRIEF = 100.0 * MILLISECOND;

    /** The last span or so. */
    private final Completions latest = new Completions();

    /** Enough calls for a steady U. */
    private final Completions recent = new Completions();

    /** Enough calls for the shape of their times. */
    private final Completions usual = new Completions();

    private Demand demand = Demand.NONE;
    private double arrivalsPerNano;
    private boolean unproven;

    /** {@code unhindered} is false while a probe holds the service back, as U is what it can do and not what it does. */
    void add(Ledger.Reading reading, Demand asked, double elapsed, boolean unhindered) {
        Completions ended = reading.ended;
        usual.roll(Math.exp(-ended.calls() / USUAL_CALLS), ended, elapsed);
        latest.roll(Math.exp(-elapsed / span()), ended, elapsed);
        double enough = 32 * variety() * usual.meanBaseline() / Math.max(1, useful());
        double keep = Math.exp(-elapsed / Math.min(40 * span(), Math.max(4 * span(), enough)));
        if (unhindered) {
            recent.roll(keep, ended, elapsed);
        }
        demand = demand.plus(asked, keep);
        if (elapsed > 0) {
            arrivalsPerNano += (1 - keep) * ((reading.admitted + asked.refused()) / elapsed - arrivalsPerNano);
        }
    }

    /** If a round saw neither the arrivals nor the ends that it should have, the calls that wait outside; else 0. */
    double missedInPause(Ledger.Reading reading, double elapsed) {
        double missed = Math.min(SECOND, elapsed) * arrivalsPerNano;
        double ended = reading.ended.calls() * reading.ended.meanBaseline();
        return elapsed > 4 * roundNanos() && missed > 16 && ended < useful() * elapsed / 4 ? missed : 0;
    }

    /** Gives U a value where there is no rate yet to take it from. */
    void assume(double useful, double baselineNanos) {
        Completions assumed = new Completions();
        assumed.add((int) Math.ceil(useful), baselineNanos, baselineNanos, 0);
        recent.roll(0, assumed, baselineNanos);
        usual.roll(1, assumed, baselineNanos);
    }

    /** Takes U from a stretch in which the workers were surely busy, if that says more. */
    void raiseTo(Completions busy) {
        if (busy.useful() > useful()) {
            recent.roll(0, busy, busy.nanos());
        }
    }

    void rebase(double factor) {
        latest.rebase(factor);
        recent.rebase(factor);
        usual.rebase(factor);
    }

    /** Whether the baselines come from a crowded start. They may then include a queue, or only the quickest calls. */
    boolean isUnproven() {
        return unproven;
    }

    void setUnproven(boolean unproven) {
        this.unproven = unproven;
    }

    /** The useful concurrency, U. */
    double useful() {
        return recent.useful();
    }

    /** Above nearly every chance queue, whose length grows with the variety of the calls. */
    double ceiling() {
        double useful = risingUseful();
        double chance = 2 * useful + 3 * Math.sqrt(useful) + 4 + 11 * Math.min(8, variety());
        return Math.max(chance, Math.max(limit() + 8, unproven ? servable(BRIEF) : 0));
    }

    /** Enough waiting calls that no worker idles for long. */
    double limit() {
        return Math.max(2, headroom() * useful() + Math.sqrt(useful()) + Math.min(3, 1.5 * (variety() - 1)));
    }

    /** A wide spread makes U uncertain. Too high a limit then costs latency that it hides, too low a one throughput. */
    double headroom() {
        return 1.5 + 0.3 * Math.min(2, Math.sqrt(spread()));
    }

    /** About the share of calls that the limit would refuse at exactly full load, through chance alone. */
    double chanceLoss() {
        return Math.min(0.2, variety() / 2 / (limit() - useful() + Math.sqrt(useful())));
    }

    /**
     * What a call that has just taken so long would have taken without the present queue. Shared cores slow all calls
     * in proportion, but a call far longer than the others' wait is more likely not to have been in their queue at all.
     */
    double unqueued(double nanos) {
        Completions ends = isMoving() ? latest : recent;
        double wait = ends.meanLatency() - ends.meanBaseline();
        return isSlowed(ends) ? Math.max(nanos * ends.meanBaseline() / ends.meanLatency(), nanos - 3 * wait) : nanos;
    }

    private static boolean isSlowed(Completions ends) {
        return ends.meanLatency() >= SLOWED * ends.meanBaseline() + HARMLESS_WAIT;
    }

    /** How much of the room between U and the limit is taken by calls that wait, from 0 to 1. */
    double fullness() {
        double waiting = useful() * (recent.meanLatency() / Math.max(1, recent.meanBaseline()) - 1);
        return Math.max(0, Math.min(1, waiting / (limit() - useful())));
    }

    /** How many calls the service can end in so long. */
    double servable(double nanos) {
        return nanos * risingUseful() / Math.max(1, usual.meanBaseline());
    }

    private double risingUseful() {
        return Math.max(useful(), latest.useful());
    }

    boolean isWell() {
        return isMoving() && !isSlowed(latest);
    }

    boolean isMoving() {
        return latest.calls() >= 1;
    }

    boolean hasRate() {
        return recent.calls() >= 1;
    }

    /** The baseline of the calls that do the work, but at least two rounds. */
    double span() {
        return Math.max(2 * SHORTEST_ROUND, usual.span());
    }

    double roundNanos() {
        return Math.max(SHORTEST_ROUND, Math.min(LONGEST_ROUND, usual.meanBaseline() / 4));
    }

    /** U over about a thousand calls. */
    double usualUseful() {
        return usual.useful();
    }

    /** At least two rounds. */
    double meanBaseline() {
        return Math.max(2 * SHORTEST_ROUND, usual.meanBaseline());
    }

    double spread() {
        return usual.spread();
    }

    double variety() {
        return usual.variety();
    }

    Demand demand() {
        return demand;
    }

    AdaptiveStatus status(AdaptiveStatus.State state, int limit, int inFlight) {
        return new AdaptiveStatus(
                state, limit, inFlight, useful(), Duration.ofNanos((long) recent.meanLatency()), Duration.ofNanos((long)
                        recent.meanBaseline()));
    }
}
