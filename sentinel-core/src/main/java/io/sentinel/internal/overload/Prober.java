package io.sentinel.internal.overload;

import io.sentinel.internal.EngineClock;
import org.jspecify.annotations.Nullable;

/** Decides when to run a {@link Probe} while calls are being shed, and sees each through. */
final class Prober {

    private static final double DIP = 0.7;
    private static final double DEEP_DIP = 0.5;
    private static final double ROOMY = 2.6;
    private static final double LONGEST = 5.0 * EngineClock.SECOND;

    /** The time between probes over the time that one takes. A probe idles a third of the workers, so costs 1%. */
    private static final double SPACING = 32;

    private final Ledger ledger;
    private final Gauge gauge;
    private @Nullable Probe probe;
    private boolean restarted;

    // Of the last probe.
    private long endedAt;
    private double tookNanos;
    private double useful;
    private int dip;
    private boolean doubtful;

    Prober(Ledger ledger, Gauge gauge) {
        this.ledger = ledger;
        this.gauge = gauge;
    }

    @Nullable
    Probe running() {
        return probe;
    }

    /** Whether a dip, or the refilling after one, is holding the throughput down. */
    boolean isHindering(long now) {
        return probe != null || now - endedAt < gauge.span();
    }

    /**
     * Shedding begins. Few and varied calls make a poor sample, and a limit with room for a large error anyway, so
     * they are not worth a probe yet.
     */
    void begin(long now) {
        if (gauge.isUnproven() || gauge.limit() < ROOMY * gauge.useful()) {
            start(gauge.isUnproven(), now);
        } else {
            rest(Math.max(gauge.useful(), gauge.usualUseful()), 8 * gauge.span(), 0, false, now);
        }
    }

    private void rest(double usefulNow, double took, int lastDip, boolean inDoubt, long now) {
        endedAt = now;
        tookNanos = Math.max(3 * gauge.span(), Math.min(took, 16 * gauge.span()));
        useful = usefulNow;
        dip = lastDip;
        doubtful = inDoubt;
    }

    /** A deep one is for baselines that are likely to include a queue. */
    private void start(boolean deep, long now) {
        probe = new Probe(gauge, deep ? DEEP_DIP : DIP, now);
    }

    /** A U that has moved may only mean that the baselines are stale. Too low a limit is the more urgent. */
    void startIfDue(long now) {
        boolean shrunk = gauge.limit() < 1.3 * useful || gauge.useful() < useful / 3;
        boolean grown = gauge.useful() > useful * gauge.headroom();
        // A dip that turns out not to have been below U has emptied no queue. A very small one cannot be told.
        boolean shallow = dip > 4 && gauge.useful() < 1.15 * dip;
        double spacing = shrunk ? 1 : grown || shallow ? SPACING / 8 : doubtful ? SPACING / 4 : SPACING;
        if (now - endedAt > spacing * tookNanos) {
            start(false, now);
        }
    }

    /** A pause spoils the sample. A probe starts over only once, or a process that stutters would never leave it. */
    void paused(long now) {
        if (probe != null && !restarted) {
            probe.abandon();
            restarted = true;
            start(false, now);
        }
    }

    /** Calls that were not counted have stood in the queue too, so no sample so far shows a baseline. */
    void surfaced(int calls, long now) {
        if (calls > 2 + gauge.useful() / 4) {
            if (probe != null) {
                probe.abandon();
            }
            start(true, now);
        }
    }

    /** Moves the probe on by a round; {@code needless} ends it with what it has. */
    void follow(Probe running, Ledger.Reading reading, boolean needless, long now) {
        boolean done = running.advance(reading, now);
        double took = (double) (now - running.startedAt);
        if (!done && !needless && took < Math.max(LONGEST, 50 * gauge.span())) {
            return;
        }
        Probe.Result result = ledger.conclude(running, now);
        gauge.rebase(result.factor());
        // The dip was full of calls that took their baselines, whatever the rate before it.
        if (done && gauge.useful() < running.limit - 1) {
            gauge.assume(running.limit, result.meanNanos());
        }
        probe = null;
        restarted = false;
        rest(gauge.useful(), took, running.limit, result.seen() > 1.2 + 2 * result.error(), now);
        // Calls that got quicker were still queueing before, and may be even now. Each time halves the error.
        if (done && result.seen() < 0.85 - result.error() && running.limit > 1) {
            start(true, now);
        }
    }
}
