package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.internal.overload.OverloadDetector.Verdict;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.AdaptiveStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints that are thought to wait in one queue. It measures them, and has a {@link Shedding} for as long as they
 * are overloaded. Apart from the gate and the log, only the thread that closes rounds uses it.
 */
final class Bottleneck {

    /**
     * An overload that returns within this time was only hidden, by callers that back off when they are refused. The
     * limit then stays for as long without a refusal, or it would come and go with a long queue each time.
     */
    static final long RELAPSE_NANOS = 4 * SECOND;

    /** After a merge it is not split for this long, so that the probes can correct what misled the test. */
    private static final long MERGED_NANOS = 5 * SECOND;

    /** A few workers end no call for a moment by chance, but not for this long. */
    private static final long BLOCKED_NANOS = 500 * MILLISECOND;

    final Gate gate = new Gate();
    final SheddingLog log = new SheddingLog();
    final LoadEstimator load = new LoadEstimator();
    final QueueWait queue = new QueueWait(load);
    final List<Endpoint> members = new ArrayList<>();

    private final OverloadDetector detector = new OverloadDetector(load);
    private final LongFunction<FairShare> newShares;

    /** Null while there is no limit. */
    private @Nullable Shedding shedding;

    /** Completes "because" for the latest shedding. */
    private String cause = "";

    private RoundSample sample = new RoundSample();
    private int previousInFlight;
    private int mostInFlight;
    private long lastRoundAt;
    private long lastEndAt;
    private long liftedAt;
    private long mergedAt;
    private long troubledAt;

    /** @param newShares starts the counting of tenants at a given time */
    Bottleneck(LongFunction<FairShare> newShares, long now) {
        this.newShares = newShares;
        this.lastRoundAt = now;
        this.troubledAt = now;
    }

    /** Starts a round's reading, and counts the calls in flight. */
    void beginReading(long elapsedNanos) {
        RoundSample previous = sample;
        previousInFlight = previous.inFlight;
        sample = new RoundSample();
        double longest = Math.max(LoadEstimator.LONGEST_ROUND_NANOS, load.span());
        sample.interrupted = elapsedNanos > longest;
        sample.nanos = sample.interrupted ? load.span() : (double) Math.max(1, elapsedNanos);
        sample.keep = load.keep(sample.nanos);
        sample.refused = gate.closeRound();
        sample.serverWaitNanos = load.useful() == 0 ? 0 : previous.inServerQueue * load.meanBaseline() / load.useful();
        for (Endpoint member : members) {
            member.count(sample);
        }
    }

    /**
     * Decides on the round that the members have been reviewed for.
     *
     * @param overrun whether a cold start or the server's threads show an overload that the detector cannot see
     * @param alone whether no other bottleneck has a queue that moves
     */
    void decide(boolean overrun, boolean alone, BooleanSupplier mayStart, long elapsedNanos, long now) {
        mostInFlight = Math.max(mostInFlight, sample.inFlight + sample.unmeasured);
        sample.inFlight = 0;
        for (Endpoint member : members) {
            sample.inFlight += member.holdsPlaces() ? member.open() : 0;
        }
        sample.ended.delay(sample.inServerQueue * sample.nanos);
        load.add(sample, shedding == null || shedding.isAtFullSpeed(now));
        if (shedding == null) {
            watch(overrun, mayStart, elapsedNanos, now);
        } else if (!shedding.advance(overrun, alone, now)) {
            lift(now);
        }
        queue.measure(members, isShedding() || (!detector.isCalm() && load.isSlowed()));
        troubledAt = isCalm() && !queue.exists() ? troubledAt : now;
        lastEndAt = sample.ended.calls() > 0 ? now : lastEndAt;
        lastRoundAt = now;
        gate.correct(sample.inFlight);
    }

    private void watch(boolean overrun, BooleanSupplier mayStart, long elapsedNanos, long now) {
        Verdict verdict = detector.judge(sample, elapsedNanos, now);
        if (verdict == Verdict.SLOWER) {
            assumeNoQueue();
            detector.reset(now);
        } else if ((verdict != Verdict.NONE || overrun) && mayStart.getAsBoolean()) {
            // A queue in front of the server's threads is no part of the calls' times, and needs no test.
            boolean test = verdict == Verdict.UNCLEAR && !sample.waitsForServer();
            if (test) {
                assumeNoQueue();
            } else {
                load.raiseTo(detector.ended());
            }
            boolean relapsed = liftedAt != 0 && now - liftedAt < RELAPSE_NANOS;
            shedding = new Shedding(this, newShares.apply(now), test, relapsed, now);
            members.forEach(Endpoint::splitBaseline);
            cause = sample.waitsForServer()
                    ? "requests queue for the server's threads"
                    : test ? "calls have become slower and pile up" : "";
        }
    }

    /**
     * Supposes that the calls have become as slow by themselves as they are now. The detector knows by how much, and each
     * member's recent calls show its part in that.
     */
    private void assumeNoQueue() {
        double before = 0;
        double after = 0;
        for (Endpoint member : members) {
            before += member.recentWork();
            after += member.recentWork() * member.baseline.recentSlowdown();
        }
        double slowdown = detector.slowdown();
        for (Endpoint member : members) {
            member.baseline.assumeRecent(after == 0 ? 1 : slowdown * before / after);
        }
        load.rebase(slowdown);
    }

    private void lift(long now) {
        shedding = null;
        liftedAt = now;
        detector.reset(now);
    }

    /** Takes over the measurements of another, whose members must follow, and probes for both. */
    void absorb(Bottleneck other, long now) {
        mergedAt = now;
        load.absorb(other.load);
        other.load.retain(0);
        if (other.shedding != null) {
            other.shedding.probes.abandon(now);
            other.lift(now);
        }
        if (shedding != null) {
            shedding.probes.abandon(now);
            shedding.probes.start(false, now);
        }
    }

    /** Lets a member go, and forgets its part of the measurements. */
    void release(Endpoint member) {
        members.remove(member);
        double staying = members.stream().mapToDouble(Endpoint::recentWork).sum();
        if (staying > 0) {
            double share = staying / (staying + member.recentWork());
            load.retain(share);
            detector.retain(share);
        }
    }

    @Nullable
    Shedding shedding() {
        return shedding;
    }

    AdaptiveStatus status() {
        return shedding == null
                ? load.status(State.OPEN, (int) Math.round(load.ceiling()), sample.inFlight)
                : load.status(isProbing() ? State.PROBING : State.SHEDDING, shedding.limit(), sample.inFlight);
    }

    /** Completes "because" in the log. U and the baselines may still be guesses, so their figures are left out. */
    String cause() {
        if (!cause.isEmpty()) {
            return cause;
        }
        return isHanging()
                ? "the calls in flight do not end"
                : "calls queue for something inside or behind this service, such as a pool or the CPU";
    }

    RoundSample sample() {
        return sample;
    }

    /** The most calls that it has ever had in flight. */
    int mostInFlight() {
        return mostInFlight;
    }

    long lastRoundAt() {
        return lastRoundAt;
    }

    /** When it last had a queue. */
    long troubledAt() {
        return troubledAt;
    }

    /** Whether most of its calls have baselines that may include a queue, or none yet. */
    boolean restsOnGuesses() {
        double guessed = 0;
        double all = 0;
        for (Endpoint member : members) {
            if (member.holdsPlaces()) {
                // Calls that share cores end in waves, after which none may be open.
                double weight = sample.inFlight > 0 ? member.open() : member.recentWork();
                guessed += member.baseline.isGuess() ? weight : 0;
                all += weight;
            }
        }
        return guessed >= all / 2;
    }

    /** Whether its wait can be trusted to test endpoints against. One that rests on a guess may be no wait at all. */
    boolean maySplit(long now) {
        return queue.exists() && !restsOnGuesses() && (mergedAt == 0 || now - mergedAt > MERGED_NANOS);
    }

    /** Whether calls are in flight and none has ended for about a span. */
    boolean isStalled() {
        return sample.inFlight > 0 && !load.isMoving();
    }

    /** Whether that has lasted too long to be chance. */
    boolean isBlocked(long now) {
        return isStalled() && now - lastEndAt > BLOCKED_NANOS;
    }

    /** Whether it is stalled by calls that are overdue, and not just between two ends. */
    private boolean isHanging() {
        return isStalled() && members.stream().anyMatch(one -> one.hasManyOverdue() && !one.isQueueing());
    }

    boolean isShedding() {
        return shedding != null;
    }

    boolean isProbing() {
        return shedding != null && shedding.probes.running() != null;
    }

    /** Whether it sheds, and not only as a test. */
    boolean isOverloaded() {
        return shedding != null && !shedding.isTest();
    }

    /** Whether it is overloaded by a queue that moves, which another bottleneck may share. Calls that hang stand in none. */
    boolean isQueueing() {
        return isOverloaded() && !isHanging();
    }

    boolean isCalm() {
        return shedding == null && detector.isCalm();
    }

    /** Whether so little was in the way throughout this round, with so many {@code others}, that its calls met no queue. */
    boolean isUnqueued(int others) {
        double room = load.useful() + sample.overtaken;
        return previousInFlight <= room && sample.inFlight + others <= room + 1;
    }
}
