package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import org.jspecify.annotations.Nullable;

/**
 * Tells the start of an overload from a burst, a pause, plain growth, and a dependency that has become slower.
 *
 * <p>All of these make calls pile up. Only in an overload does the {@link Pile} keep growing while the throughput does
 * not. That takes a moment to show, and waiting for it is cheap unless the traffic has surged, which is therefore tested
 * first.
 */
final class OverloadDetector {

    enum Verdict {
        NONE,
        /** The calls simply take longer now. */
        SLOWER,
        /** The pile stands or creeps up, and only a probe can tell a queue from calls that take longer. */
        UNCLEAR,
        OVERLOAD
    }

    /** Traffic surges at so many times what is usual and what is served. A smaller excess can wait for the slow test. */
    private static final double SURGE = 1.4;

    /** The surge is tested in every round, so it needs more standard errors than a single test. */
    private static final double SURGE_ERRORS = 4;

    /** Calls beyond the limit, fewer of which are no harm yet. */
    private static final double SURGE_BACKLOG = 12;

    /** A shorter pile may be the scheduler's doing. */
    private static final double SHORTEST_SURGE_NANOS = 50.0 * MILLISECOND;

    /** Once so many calls have ended slowly, the rest of a burst need not be waited for. */
    private static final double ENOUGH_ENDED = 64;

    /** By the time that a healthy burst is judged, three times this share of it has ended. */
    private static final double FEWEST_ENDED = 0.1;

    /** A pile is watched for this long, and for so many spans, before its shape is judged. */
    private static final double SHORTEST_GROWTH_NANOS = 500.0 * MILLISECOND;

    private static final double FEWEST_GROWTH_SPANS = 8;

    /** Calls are refused for a pile's shape only from this far between the limit and the ceiling. From simulation. */
    private static final double LEEWAY = 0.55;

    /** A pile stands once it has lasted so many times as long as judging its growth takes, for each unit of variability. */
    private static final double STANDING_PATIENCE = 5;

    /** The calls that a pause has held up come together, and are spread over up to this much of it. */
    private static final long LONGEST_PAUSE_NANOS = SECOND;

    private final LoadEstimator load;

    /** Null while the backlog is within the limit. */
    private @Nullable Pile pile;

    // When that was last so, and how things stood then.
    private long calmAt;
    private double calmBacklog;
    private double calmVariability = 1;

    // The traffic since then.
    private double arrived;
    private double arrivedWork;
    private double usualWork;
    private boolean newCallsEnded;

    /** The traffic that the last pause may have held up. */
    private double pausedWork;

    OverloadDetector(LoadEstimator load) {
        this.load = load;
    }

    boolean isCalm() {
        return pile == null;
    }

    /** What has ended since calls began to pile up. */
    Completions ended() {
        return pile == null ? new Completions() : pile.ended;
    }

    /** How many times their baselines the latest of those calls took. */
    double slowdown() {
        return pile == null ? 1 : pile.present.meanLatency() / pile.present.meanBaseline();
    }

    void reset(long now) {
        watchAnew(null, now);
    }

    private void watchAnew(@Nullable Pile standing, long now) {
        pile = standing;
        calmAt = now;
        calmVariability = load.variability();
        arrived = 0;
        arrivedWork = 0;
        usualWork = 0;
        newCallsEnded = false;
    }

    /** Only this share of the calls so far was of endpoints that are still here. */
    void retain(double share) {
        if (pile != null) {
            pile.retain(share);
        }
        // Those that have left did not wait, and so came at about their usual rate.
        arrivedWork = Math.max(0, arrivedWork - (1 - share) * usualWork);
        usualWork *= share;
    }

    /** {@code elapsedNanos} includes a pause, which the sample's length does not. */
    Verdict judge(RoundSample sample, long elapsedNanos, long now) {
        boolean calm = sample.backlog() <= load.limit();
        if (sample.interrupted) {
            pausedWork = sample.usualWork / sample.nanos * Math.min(LONGEST_PAUSE_NANOS, elapsedNanos);
        } else if (calm) {
            pausedWork *= load.keep(sample.nanos);
        }
        if (calm) {
            reset(now);
            calmBacklog = sample.backlog();
            return Verdict.NONE;
        }
        pile = pile == null ? new Pile(calmBacklog) : pile;
        pile.add(sample, now);
        arrived += sample.admitted;
        arrivedWork += sample.arrivedWork;
        usualWork += sample.usualWork;
        newCallsEnded |= sample.newestEndedAt > calmAt;
        boolean hung = sample.hung > pile.present.calls();
        return hung || isSurge(pile, sample) ? Verdict.OVERLOAD : judgeShape(pile, sample, now);
    }

    private boolean isSurge(Pile pile, RoundSample sample) {
        Completions ended = pile.ended;
        // Calls that came in a burst must have had the time to end.
        double due = ended.calls() >= ENOUGH_ENDED
                ? 0
                : LoadEstimator.SLOWED * Math.max(load.span(), arrivedWork / Math.max(1, arrived));
        // On shared cores a surge stops all new calls from ending, and the older ones still end in good time.
        boolean enoughEnded = newCallsEnded && ended.calls() >= Math.min(ENOUGH_ENDED, FEWEST_ENDED * arrived);
        boolean well = enoughEnded && load.isMoving() && !load.isSlowed();
        if (well
                || pile.ageNanos() < Math.max(SHORTEST_SURGE_NANOS, due)
                || sample.backlog() < load.limit() + SURGE_BACKLOG) {
            return false;
        }
        double served = Math.max(ended.useful(), pile.present.useful()) * pile.ageNanos();
        double offered = arrivedWork + sample.inServerQueue * load.meanBaseline();
        double excess = offered - pausedWork - SURGE * Math.max(usualWork, served);
        return excess > SURGE_ERRORS * Math.sqrt(offered * load.span());
    }

    private Verdict judgeShape(Pile pile, RoundSample sample, long now) {
        double backlog = sample.backlog();
        double patience = Math.max(SHORTEST_GROWTH_NANOS, FEWEST_GROWTH_SPANS * load.span());
        if (pile.ageNanos() < patience || !pile.isLevel()) {
            return Verdict.NONE;
        }
        boolean harmful = backlog > load.limit() + LEEWAY * (load.ceiling() - load.limit());
        // Requests that wait for a thread are known to stand in a queue.
        boolean seen = sample.waitsForServer();
        if (pile.isGrowing()) {
            // A dependency that keeps getting slower looks just like a queue that grows slowly.
            return !harmful || !(seen || pile.isSlowing())
                    ? Verdict.NONE
                    : pile.isCreeping(calmVariability) ? Verdict.UNCLEAR : Verdict.OVERLOAD;
        }
        if (pile.ageNanos() < STANDING_PATIENCE * calmVariability * patience) {
            return Verdict.NONE;
        }
        if (!seen && pile.isNoQueue(calmVariability - 1)) {
            return Verdict.SLOWER;
        }
        if (!harmful) {
            // A short queue may stand for hours, and its averages must not hide what comes then.
            watchAnew(new Pile(backlog), now);
        }
        return harmful ? Verdict.UNCLEAR : Verdict.NONE;
    }
}
