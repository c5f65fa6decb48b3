package io.sentinel.internal.overload;

import io.sentinel.internal.EngineClock;

/** Watches for the start of an overload, and tells it from a burst, a pause or plain growth. */
final class Onset {

    /** What the calls since the last calm moment say. */
    enum Verdict {
        NONE,
        /** The queue is longer than chance makes it. */
        PILED_UP,
        /** Calls come far faster than they end, or the queue has outlasted any burst. */
        OVERLOAD
    }

    private static final double SHORTEST_OVERLOAD = 50.0 * EngineClock.MILLISECOND;
    private static final double SURGE_LOAD = 1.4;
    private static final double SURGE_SIGMAS = 4;
    private static final double SURGE_QUEUE = 12;
    private static final double MANY = 64;

    // How long a queue may get, as a share of the room between the limit and the ceiling. The share falls while the
    // queue stands, so that a mild overload is found in a bounded time: with calls of 40 ms, it is 1 after 2.6 s.
    private static final double FIRST_PATIENCE = 1.8;
    private static final double LAST_PATIENCE = 0.7;
    private static final double PATIENT_BASELINES = 80;

    private final Gauge gauge;

    // Since the calls in flight were last within the limit.
    private long calmAt;
    private double offered;
    private double refused;
    private Completions ended = new Completions();
    private boolean moved;

    private long pausedAt;
    private double pauseNanos = 1;
    private double pauseBacklog;

    Onset(Gauge gauge) {
        this.gauge = gauge;
    }

    void calm(long now) {
        calmAt = now;
        offered = 0;
        refused = 0;
        ended = new Completions();
        moved = false;
    }

    /** The calls that a pause has held up will arrive together, and are excused for as long as they take to drain. */
    void paused(double nanos, double backlog, long now) {
        pausedAt = now;
        pauseNanos = Math.min(EngineClock.SECOND, nanos);
        pauseBacklog = backlog;
    }

    Verdict judge(Ledger.Reading reading, int inFlight, double newlyRefused, double elapsed, long now) {
        double waiting = inFlight - pauseBacklog * Math.max(0, Math.min(1.5, 2 - (now - pausedAt) / (8 * pauseNanos)));
        if (waiting <= gauge.limit()) {
            calm(now);
            return Verdict.NONE;
        }
        offered += reading.admitted + newlyRefused;
        refused += newlyRefused;
        ended.roll(1, reading.ended, elapsed);
        // On shared cores a surge stops all new calls from ending, which leaves only old good news.
        moved |= reading.newestEnded > calmAt;
        // Calls that came in a burst must have had the time to end, unless many have already ended late.
        double due = ended.calls() >= MANY ? 0 : Gauge.SLOWED * Math.max(gauge.span(), reading.openBaseline());
        if (now - calmAt < Math.max(SHORTEST_OVERLOAD, due) || (moved && gauge.isWell())) {
            return Verdict.NONE;
        }
        double excess = offered - SURGE_LOAD * gauge.servable((double) (now - calmAt));
        if (excess > SURGE_SIGMAS * Math.sqrt(offered) && waiting > gauge.limit() + SURGE_QUEUE) {
            return Verdict.OVERLOAD;
        }
        // Calls that the ceiling refused would have stood in the queue too.
        double stood = (now - calmAt) / (PATIENT_BASELINES * gauge.meanBaseline());
        double patience = Math.max(LAST_PATIENCE, FIRST_PATIENCE - stood);
        if (waiting + refused > gauge.limit() + patience * (gauge.ceiling() - gauge.limit())) {
            return Verdict.OVERLOAD;
        }
        return waiting > gauge.ceiling() ? Verdict.PILED_UP : Verdict.NONE;
    }

    /** What has ended since calls began to pile up. */
    Completions ended() {
        return ended;
    }
}
