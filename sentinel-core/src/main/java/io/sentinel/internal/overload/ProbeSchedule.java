package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides when to run a {@link Probe} while one bottleneck sheds, and sees each through. */
final class ProbeSchedule {

    /** The dip, as a share of U. It empties the queue even if U is 40% too high. */
    static final double DIP = 0.7;

    /** The dip for baselines that are likely to include a queue. Each such probe halves their error. */
    private static final double DEEP_DIP = 0.5;

    /** The time between probes over the time that one takes. A probe idles a third of the workers, so it costs 1%. */
    private static final double SPACING = 32;

    /** The same when U has moved, or the last probe changed much, which may mean that the baselines are stale. */
    private static final double SPACING_IN_DOUBT = 6;

    /** For the spacing, a probe takes between so many spans. A long drain must not put the next one off for long. */
    private static final double QUICKEST_SPANS = 3;

    private static final double SLOWEST_SPANS = 16;

    /** A probe is given up after this long, and after so many spans, because its calls hang. */
    private static final double GIVE_UP_NANOS = 5.0 * SECOND;

    private static final double GIVE_UP_SPANS = 50;

    /** A limit of so many times U has room for a large error, and its few and varied calls make a poor sample. */
    private static final double ROOMY = 2.6;

    /** The limit may be starving the workers once it is less than so many times the U of the last probe. */
    private static final double STARVING = 1.3;

    /** A queue needs a busy worker. A U that shows hardly one means that the baselines are far too low. */
    private static final double ONE_WORKER = 1.25;

    private final LoadEstimator load;
    private @Nullable Probe probe;
    private boolean restarted;

    // Of the last probe.
    private long endedAt;
    private double tookNanos;
    private double useful;
    private boolean inDoubt;
    private boolean foundQueue;

    ProbeSchedule(LoadEstimator load) {
        this.load = load;
    }

    @Nullable
    Probe running() {
        return probe;
    }

    /** Whether the last probe made the calls quicker. */
    boolean foundQueue() {
        return foundQueue;
    }

    /** Whether a dip, or the refilling after one, is holding the throughput down. */
    boolean isHoldingBack(long now) {
        return probe != null || now - endedAt < load.span();
    }

    /**
     * Shedding begins. The first probe starts now if the baselines are {@code guessed}, as they may include the queue.
     * Otherwise it is due at once, unless the limit is roomy.
     */
    void begin(boolean guessed, long now) {
        rest(QUICKEST_SPANS * load.span() * load.variability(), false, now);
        if (guessed) {
            start(true, now);
        } else if (load.limit() < ROOMY * load.useful()) {
            tookNanos = 0;
        }
    }

    void start(boolean deep, long now) {
        probe = new Probe(load, deep ? DEEP_DIP : DIP, now);
    }

    /**
     * Too low a limit is the most urgent, and so is a U that guesses have blown up.
     *
     * @param guessed whether most baselines are guesses
     * @param anyGuess whether one is
     */
    void startIfDue(boolean guessed, boolean anyGuess, long now) {
        if (guessed && load.useful() > ROOMY * useful) {
            start(true, now);
            return;
        }
        boolean starving = (areOutdated() && load.isSlowed())
                || load.limit() < STARVING * useful
                || load.useful() < useful / ROOMY;
        boolean grown = load.useful() > useful * LoadEstimator.HEADROOM;
        double spacing = starving ? 1 : inDoubt || grown || anyGuess ? SPACING_IN_DOUBT : SPACING;
        if (now - endedAt > spacing * tookNanos) {
            start(false, now);
        }
    }

    /**
     * Moves the running probe on by a round.
     *
     * @param needless ends it with what it has
     * @param alone whether no other bottleneck sheds
     * @return whether its calls were slow, which may be because they wait behind another bottleneck's. The result is
     *     then dropped.
     */
    boolean advance(
            Probe running, RoundSample sample, List<Endpoint> members, boolean needless, boolean alone, long now) {
        if (sample.interrupted && !restarted) {
            // A pause spoils the sample. It starts over only once, or a process that stutters would probe for ever.
            running.abandon();
            restarted = true;
            start(false, now);
            return false;
        }
        if (running.isOutgrown(load.useful())) {
            running.abandon();
            probe = new Probe(load, running.depth, now);
            return false;
        }
        double openWork = 0;
        for (Endpoint member : members) {
            openWork += member.openProbeWork();
        }
        boolean done = running.advance(sample, openWork, now);
        double took = (double) (now - running.startedAt);
        if (done || (needless && running.hasEndedCalls())) {
            members.forEach(member -> member.addOpenCalls(running, now));
            if (!alone && running.peek().isSlower()) {
                abandon(now);
                return true;
            }
            conclude(running, members, took, now);
        } else if (needless
                || sample.hung > 0
                || running.sampledNanos(now) > Math.max(GIVE_UP_NANOS, GIVE_UP_SPANS * load.span())) {
            abandon(now);
        }
        return false;
    }

    /** Ends the running probe, if there is one, without a result. */
    void abandon(long now) {
        if (probe != null) {
            probe.abandon();
            rest((double) (now - probe.startedAt), true, now);
        }
    }

    private void conclude(Probe running, List<Endpoint> members, double took, long now) {
        Probe.Result result = running.conclude(members, areOutdated());
        load.rebase(result.change());
        foundQueue = result.isQuicker();
        if (!foundQueue) {
            // The dip was full of calls that took their baselines, whatever the rate before it.
            load.raiseTo(Completions.of(running.limit - 1, load.meanBaseline()));
        }
        rest(took, result.isDoubtful(), now);
        // Calls that got quicker were queueing before, and may be even now. Baselines that have jumped rest on a few
        // calls, and if those were slow by chance, a shallow dip would no longer empty the queue.
        if ((foundQueue && running.limit > 1) || result.change() > Baseline.JUMP) {
            start(true, now);
        }
    }

    private boolean areOutdated() {
        return load.useful() < ONE_WORKER;
    }

    private void rest(double took, boolean doubt, long now) {
        probe = null;
        restarted = false;
        endedAt = now;
        tookNanos = Math.max(QUICKEST_SPANS * load.span(), Math.min(took, SLOWEST_SPANS * load.span()));
        useful = load.useful();
        inDoubt = doubt;
    }
}
