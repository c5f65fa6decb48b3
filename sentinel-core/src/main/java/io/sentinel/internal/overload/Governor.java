package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.metric.AdaptiveStatus.State;
import java.util.function.BooleanSupplier;

/**
 * Decides, after each round, whether there is a limit and which. One thread at a time uses it.
 *
 * <pre>
 *        piled up           the queue outlasts any burst
 * OPEN ───────────▶ CAPPED ──────────────────────────────▶ SHEDDING
 *      ◀───────────        ◀──────────────────────────────
 *      refuses nothing        fewer calls, or more room
 * </pre>
 *
 * <p>A surge goes straight from open to shedding.
 */
final class Governor {

    private static final int HIGHEST_LIMIT = 1 << 24;

    /** A start that turns away this many calls before the first have ended is no large service warming up. */
    private static final double HOPELESS = 3 * Newcomers.FIRST_CAP;

    private final Ledger ledger;
    private final Newcomers newcomers;
    private final Line line;
    private final BooleanSupplier mayStart;
    private final Gauge gauge;
    private final Onset onset;
    private final Prober prober;
    private Relief relief;

    private State state = State.OPEN;
    private long lastRound;
    private long refusedAt;

    /** @param mayStart asked before a limit comes into force, and not while one is */
    Governor(Ledger ledger, Gauge gauge, Newcomers newcomers, Line line, BooleanSupplier mayStart) {
        this.gauge = gauge;
        this.onset = new Onset(gauge);
        this.relief = new Relief(gauge);
        this.ledger = ledger;
        this.newcomers = newcomers;
        this.line = line;
        this.mayStart = mayStart;
        this.prober = new Prober(ledger, gauge);
    }

    Round next(Round closing, Demand atLimit, long now) {
        int taken = newcomers.gate.taken();
        double capped = newcomers.gate.drain().refused();
        newcomers.add(capped, taken, now);
        Demand asked = closing.limits() == null ? atLimit : atLimit.plus(new Demand(0, 0, 0, capped), 1);

        Ledger.Reading reading = ledger.read(closing, newcomers.isCrowded(), now);
        reading.inLine = line.counted(
                reading.inFlight, state == State.OPEN ? 1 : gauge.demand().admittedShare());
        double elapsed = elapsed(reading, now);
        reading.ended.delay(reading.inLine * elapsed);
        gauge.add(reading, asked, elapsed, !prober.isHindering(now));
        if (asked.refused() > 0) {
            refusedAt = now;
        }
        switch (state) {
            case OPEN -> watch(reading, elapsed, now);
            case CAPPED -> cap(reading, asked, elapsed, now);
            default -> shed(reading, asked, elapsed, now);
        }
        Round next = terms(reading, now);
        newcomers.gate.correct(reading.newcomers - taken, true);
        return next;
    }

    /** The length of the closing round, less any time for which the process stood still. */
    private double elapsed(Ledger.Reading reading, long now) {
        double elapsed = lastRound == 0 ? 0 : (double) (now - lastRound);
        lastRound = now;
        double missed = gauge.missedInPause(reading, elapsed);
        if (missed == 0) {
            return elapsed;
        }
        ledger.distrustOpenCalls();
        prober.paused(now);
        onset.paused(elapsed, missed, now);
        // A real pause leaves calls in flight. Without any, the callers have simply gone.
        return reading.inFlight > 0 ? gauge.roundNanos() : elapsed;
    }

    private void watch(Ledger.Reading reading, double elapsed, long now) {
        boolean overrun = reading.guess > 0 && newcomers.turnedAway() > 0;
        if (overrun || (reading.guess > 0 && !gauge.hasRate())) {
            gauge.assume(gauge.useful() + reading.guess, reading.openBaseline());
        }
        if (overrun) {
            // A large service that starts busy looks the same at first, and the ceiling lets it grow.
            gauge.setUnproven(true);
            onset.calm(now);
            startCapping(now);
            if (newcomers.turnedAway() > HOPELESS && reading.openBaseline() > Gauge.BRIEF) {
                startShedding(now);
            }
            return;
        }
        int waiting = reading.inFlight + reading.inLine + (isStalled(reading) ? reading.stuck : 0);
        Onset.Verdict verdict = onset.judge(reading, waiting, 0, elapsed, now);
        if (verdict != Onset.Verdict.NONE && mayStart.getAsBoolean()) {
            gauge.raiseTo(onset.ended());
            startCapping(now);
            if (verdict == Onset.Verdict.OVERLOAD) {
                startShedding(now);
            }
        }
    }

    private void startCapping(long now) {
        state = State.CAPPED;
        refusedAt = now;
    }

    private void cap(Ledger.Reading reading, Demand asked, double elapsed, long now) {
        int waiting = reading.inFlight + reading.inLine;
        if (onset.judge(reading, waiting, asked.refused(), elapsed, now) == Onset.Verdict.OVERLOAD) {
            startShedding(now);
        } else if (now - refusedAt > 16 * gauge.span() && !isStalled(reading)) {
            state = State.OPEN;
            gauge.setUnproven(false);
        }
    }

    private void startShedding(long now) {
        state = State.SHEDDING;
        refusedAt = now;
        relief = new Relief(gauge);
        prober.begin(now);
        gauge.setUnproven(false);
    }

    private void shed(Ledger.Reading reading, Demand asked, double elapsed, long now) {
        boolean idle = now - refusedAt > Math.max(SECOND, 8 * gauge.span());
        prober.surfaced(reading.surfaced, now);
        Probe probe = prober.running();
        if (probe != null) {
            prober.follow(probe, reading, idle, now);
            return;
        }
        boolean over = idle || (!prober.isHindering(now) && relief.hasCome(reading, asked, elapsed));
        if (over && !isStalled(reading)) {
            state = State.CAPPED;
            onset.calm(now);
        } else {
            prober.startIfDue(now);
        }
    }

    /** Whether calls hang and nothing else ends either, which is no time to lift a limit. */
    private boolean isStalled(Ledger.Reading reading) {
        return reading.stuck > 0 && !gauge.isMoving();
    }

    private Round terms(Ledger.Reading reading, long now) {
        Probe probe = prober.running();
        boolean shedding = state == State.SHEDDING;
        int ceiling = whole(gauge.ceiling());
        int limit = !shedding ? ceiling : probe != null ? probe.limit : whole(gauge.limit());
        // The backlog from before the limit must not keep out the classes that fit.
        int generous = Math.max(ceiling, Math.min(reading.inFlight, 16 * ceiling)) + ceiling / 2;
        Round.Limits limits = state == State.OPEN ? null : gauge.demand().limits(limit, generous);
        return new Round(
                now + (long) gauge.roundNanos(),
                limits,
                !shedding && reading.inFlight <= gauge.useful(),
                probe != null && probe.isSampling() ? probe : null,
                shedding || (!gauge.isWell() && (limits != null || mayStart.getAsBoolean())),
                shedding ? Math.max(2, limit / 2) : Math.max(newcomers.firstCap(now), limit / 2),
                gauge.status(probe != null ? State.PROBING : state, limit, reading.inFlight));
    }

    private static int whole(double limit) {
        return (int) Math.min(HIGHEST_LIMIT, Math.round(limit));
    }
}
