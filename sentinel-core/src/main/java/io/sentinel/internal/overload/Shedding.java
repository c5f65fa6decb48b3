package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.HashSet;
import java.util.Set;

/** The limit of one {@link Bottleneck} during one overload. Only the thread that closes rounds uses it. */
final class Shedding {

    private enum Phase {
        /** A probe finds out whether a pile of calls is a queue. */
        TESTING,
        /** It sheds for a cold start, before there is a U that a probe could dip below. */
        AWAITING_BASELINES,
        LIMITING
    }

    /** The calls that fit may use so many ceilings, so that they are all but never refused. */
    private static final double FITTING_CEILINGS = 1.5;

    /** They may also stand behind the backlog from before the limit, up to so many ceilings of it. */
    private static final double MOST_BACKLOG_CEILINGS = 16;

    /**
     * Each refusal takes so much from the slack. A lower limit refuses more calls in turn, so above a half the queue
     * drains faster than it would have grown, and at one a single refusal would use up all of the slack.
     */
    private static final double SLACK_PER_REFUSAL = 0.6;

    /** A limit that has refused nothing for this long, and for so many spans for each unit of variability, is idle. */
    private static final double IDLE_NANOS = SECOND;

    private static final double IDLE_SPANS = 16;

    /** However long calls take, a real overload would have met a refusal by then. */
    private static final double LONGEST_IDLE_NANOS = 10.0 * SECOND;

    /** An idle limit stays while the backlog fills more than this share of it, as it may be about to refuse again. */
    private static final double NEARLY_FULL = 0.75;

    /** New endpoints that are work have been measured by then. */
    private static final long BASELINES_AWAITED_NANOS = 3 * SECOND;

    final ProbeSchedule probes;

    private final Bottleneck at;
    private final LoadEstimator load;
    private final FairShare shares;
    private final long startedAt;
    private final double shortestIdleNanos;

    /** Whether most of the backlog was in the server's queue at the start. */
    private final boolean waitedForServer;

    /** The members whose baselines may have included the queue from the start, so that they cannot be seen to wait. */
    private final Set<Endpoint> suspects = new HashSet<>();

    private Phase phase;
    private long refusedAt;
    private boolean mayShareQueue;

    /**
     * The places above the tight limit. Refusals take them away, and idle workers give them back. So a real overload
     * soon has none, while a queue that chance has made loses only its peak.
     */
    private double slack;

    /** What is left of the backlog from before the limit, above the ceiling. */
    private double oldBacklog;

    /** The places for the trial of each member that has no usual traffic or no sure baseline. */
    private int strangersShare;

    /**
     * @param test whether the calls may only have become slower
     * @param relapsed whether the last overload has only just ended
     */
    Shedding(Bottleneck at, FairShare shares, boolean test, boolean relapsed, long now) {
        this.at = at;
        this.load = at.load;
        this.probes = new ProbeSchedule(load);
        this.shares = shares;
        this.startedAt = now;
        this.refusedAt = now;
        this.shortestIdleNanos = relapsed ? Bottleneck.RELAPSE_NANOS : IDLE_NANOS;
        this.waitedForServer = at.sample().waitsForServer();
        this.oldBacklog = MOST_BACKLOG_CEILINGS * load.ceiling();
        this.slack = test ? 0 : Math.max(0, Math.min(at.sample().backlog(), load.ceiling()) - load.limit());
        this.phase = test ? Phase.TESTING : lacksBaselines(now) ? Phase.AWAITING_BASELINES : Phase.LIMITING;
        if (at.restsOnGuesses()) {
            at.members.stream()
                    .filter(member -> member.baseline.isGuess() && !member.usual.isUnknown())
                    .forEach(suspects::add);
        }
        if (test) {
            probes.start(false, now);
        } else if (phase == Phase.LIMITING) {
            probes.begin(at.restsOnGuesses(), now);
        }
    }

    /**
     * Takes in a round, and says whether the limit is still needed.
     *
     * @param overrun whether there is other evidence of the overload than refusals
     * @param alone whether no other bottleneck has a queue that moves
     */
    boolean advance(boolean overrun, boolean alone, long now) {
        RoundSample sample = at.sample();
        mayShareQueue = false;
        refusedAt = sample.refused > 0 || overrun ? now : refusedAt;
        checkBaselines();
        adjustSlack(now);
        Probe probe = probes.running();
        if (phase == Phase.AWAITING_BASELINES && sample.inFlight <= load.limit() && !lacksBaselines(now)) {
            phase = Phase.LIMITING;
            // Calls that share cores end in one wave, which can show a U above all that was ever in flight.
            load.retain(Math.min(1, at.mostInFlight() / load.useful()));
            probes.begin(at.restsOnGuesses(), now);
        } else if (probe != null) {
            mayShareQueue = probes.advance(probe, sample, at.members, isIdle(now), alone || isTest(), now);
            if (isTest() && !probe.equals(probes.running()) && !sample.interrupted) {
                phase = Phase.LIMITING;
                return probes.foundQueue();
            }
        } else if (isIdle(now) && sample.backlog() < NEARLY_FULL * limit()) {
            return false;
        } else if (phase == Phase.LIMITING && isWorthProbing()) {
            boolean anyGuess = at.members.stream().anyMatch(one -> one.holdsPlaces() && one.baseline.isGuess());
            probes.startIfDue(at.restsOnGuesses(), strangersShare > 0 && anyGuess, now);
        }
        return true;
    }

    /** A probe cannot empty a queue in which calls stand that take no places. Streams never get a baseline, though. */
    private boolean lacksBaselines(long now) {
        return load.useful() == 0
                || (at.sample().unmeasured > load.useful() && now - startedAt < BASELINES_AWAITED_NANOS);
    }

    private void checkBaselines() {
        if (!isTest() && at.members.size() > 1 && !at.sample().interrupted) {
            for (Endpoint member : at.members) {
                if (member.holdsPlaces() && !isStranger(member)) {
                    member.checkBaseline(at.queue.longest(member.baseline.nanos()));
                }
            }
        }
    }

    private static boolean isStranger(Endpoint member) {
        return member.usual.isUnknown() || member.baseline.isGuess();
    }

    private void adjustSlack(long now) {
        RoundSample sample = at.sample();
        double idleWorkers = probes.isHoldingBack(now) ? 0 : Math.max(0, load.useful() - sample.backlog());
        slack += idleWorkers * sample.nanos / Math.max(1, load.meanBaseline()) - SLACK_PER_REFUSAL * sample.refused;
        slack = Math.max(0, Math.min(slack, load.ceiling() - load.limit()));
    }

    private boolean isIdle(long now) {
        double spansNanos = Math.min(LONGEST_IDLE_NANOS, IDLE_SPANS * load.span() * load.variability());
        return now - refusedAt > Math.max(shortestIdleNanos, spansNanos) && !at.isStalled();
    }

    /**
     * A probe empties the queue, which is worth its refusals only to check a guess, or in a real overload. Even then it
     * has nothing to show if calls take their baselines, and wait only in front of the server's threads.
     */
    private boolean isWorthProbing() {
        boolean waitOnlyInFront =
                waitedForServer && load.waitNanos() < SharingEvidence.VISIBLE_WAIT * load.meanBaseline();
        return at.restsOnGuesses() || (slack == 0 && !waitOnlyInFront);
    }

    /** The limits of the next round. */
    FairShare.Limits nextLimits() {
        int strangers = 0;
        int known = 0;
        for (Endpoint member : at.members) {
            strangers += member.holdsPlaces() && isStranger(member) ? 1 : 0;
            known += member.holdsPlaces() && !isStranger(member) ? 1 : 0;
        }
        strangersShare = known == 0 || strangers == 0 || at.restsOnGuesses()
                ? 0
                : (int) ((probes.running() == null ? 1 : ProbeSchedule.DIP) * load.useful() / strangers);
        double ceiling = load.ceiling();
        oldBacklog = Math.min(oldBacklog, Math.max(0, at.sample().backlog() - ceiling));
        int fitting = (int) (FITTING_CEILINGS * ceiling + oldBacklog);
        return shares.closeRound(at.sample(), load, fitting, limit(), probes.running(), isTest());
    }

    int limit() {
        Probe probe = probes.running();
        return probe != null ? probe.limit : (int) Math.round(load.limit() + slack);
    }

    /**
     * How many calls of a member count as fitting in the next round, because it has not been seen to wait in this queue.
     * It keeps its usual traffic. Those without a usual traffic or a sure baseline share U, or the dip of a probe.
     */
    int trialCalls(Endpoint member) {
        // All share a queue that is in front of the server's threads.
        if (at.members.size() == 1 || waitedForServer || at.sample().inServerQueue > 0 || suspects.contains(member)) {
            return 0;
        }
        boolean waits = member.sharing.suggestsWait(member.baseline);
        int room = waits ? 0 : Math.max(0, member.usual.mostInFlight() - member.open());
        if (member.baseline.isGuess() || (member.usual.isUnknown() && !waits)) {
            room = Math.max(room, strangersShare - member.open());
        }
        Probe probe = probes.running();
        return probe != null && probe.isStuck() ? Math.min(room, probe.limit - member.open()) : room;
    }

    /** Whether this round shows what the bottleneck can do. A probe holds nothing back until the backlog has drained. */
    boolean isAtFullSpeed(long now) {
        return !at.sample().interrupted
                && !(probes.isHoldingBack(now) && at.sample().backlog() <= load.limit());
    }

    boolean isTest() {
        return phase == Phase.TESTING;
    }

    /** Whether the limit is in use. One with long calls stays for a while after its last refusal. */
    boolean isRefusing(long now) {
        return now - refusedAt <= IDLE_NANOS || at.isStalled();
    }

    /** Whether a probe has just suggested that this bottleneck and another are one. */
    boolean mayShareQueue() {
        return mayShareQueue;
    }
}
