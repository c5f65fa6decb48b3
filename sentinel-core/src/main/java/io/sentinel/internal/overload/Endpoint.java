package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.internal.overload.StreamDetector.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One resource: its calls in flight, its baselines, and the bottleneck that it is thought to wait at. Apart from the
 * methods that say otherwise, only the thread that closes rounds uses it.
 */
final class Endpoint {

    /** A failure within this part of the baseline did no work, and would make the service look quicker than it is. */
    private static final double INSTANT_FAILURE = 0.1;

    /** A call of up to so many baselines is prompt. */
    private static final double PROMPT_BASELINES = 2;

    /** Each unit of spread adds so many baselines to the age at which a call is overdue, which few then reach. */
    private static final double OVERDUE_BASELINES_PER_SPREAD = 4;

    /** A call without a baseline is overdue at so many times the service's typical call, and no sooner than this. */
    private static final double OVERDUE_TYPICAL_CALLS = 10;

    private static final double SOONEST_OVERDUE_NANOS = 100.0 * MILLISECOND;

    /** Before any call has ended, as the first calls of a process are slow. */
    private static final double FIRST_OVERDUE_NANOS = 2.0 * SECOND;

    /** A healthy endpoint has a far smaller share of its calls overdue than this. */
    static final double MANY_OVERDUE = 0.25;

    /** So many calls in a row that a queue cannot explain, and as many again for each unit of spread, are no chance. */
    private static final int UNEXPLAINED_CALLS = 6;

    final Baseline baseline = new Baseline();
    final Baseline smallBaseline = new Baseline();
    final UsualTraffic usual = new UsualTraffic(baseline);
    final SharingEvidence sharing = new SharingEvidence();
    final ThreadReserve.Use threads = new ThreadReserve.Use();
    final StreamDetector streams;

    private final long horizonNanos;
    private final List<Cohort> cohorts = new ArrayList<>();

    /** The calls that are open past the horizon. A race can only make it too low. */
    private final AtomicInteger lingering = new AtomicInteger();

    private volatile Terms terms = Terms.FREE;
    private volatile @Nullable Gate gate;

    private volatile boolean watched;
    private volatile long lastCalledAt = Long.MAX_VALUE;

    /** Null while the controller does not follow it. */
    @Nullable
    Bottleneck bottleneck;

    // The calls that ended in this round, and in the latest rounds in a row in which no queue explained their time.
    private final LatencyStats justEnded = new LatencyStats();
    private final LatencyStats unexplained = new LatencyStats();

    private int open;
    private int overdue;
    private int overtaken;
    private double ages;

    private long lastEndAt;
    private boolean answering;

    private double recentWork;

    /** @param horizonNanos the age at which a call is taken for a stream or a leak, and gives up its place */
    Endpoint(long horizonNanos) {
        this.horizonNanos = horizonNanos;
        this.streams = new StreamDetector(horizonNanos);
    }

    /** For any thread. */
    Terms terms() {
        return terms;
    }

    /** For any thread. */
    long lastCalledAt() {
        return lastCalledAt;
    }

    /** For any thread: whether its calls come through a server whose threads {@link ServerBacklog} can see. */
    void setWatched(boolean byServer) {
        if (watched != byServer) {
            watched = byServer;
        }
    }

    /** For any thread: a call has ended before the horizon. */
    void leave() {
        Gate counting = gate;
        if (counting != null) {
            counting.leave();
        }
    }

    /** For any thread: a call has ended past the horizon. */
    void lateEnd(boolean succeededUnderLimit) {
        lingering.updateAndGet(calls -> Math.max(0, calls - 1));
        if (succeededUnderLimit) {
            streams.succeededLate();
        }
    }

    /** Shedding begins, and the small tenants' calls start from what all calls took before. */
    void splitBaseline() {
        smallBaseline.copy(baseline);
    }

    /** Sets the terms of the next round, and the gate by which calls leave, if any counts them. */
    void publish(Terms next, @Nullable Gate counting) {
        terms = next;
        gate = counting;
    }

    void add(Cohort cohort) {
        cohorts.add(cohort);
        lastCalledAt = cohort.openedAt;
    }

    /** The first pass of a round, which finds how much is in flight. */
    void count(RoundSample sample) {
        open = 0;
        for (Cohort cohort : cohorts) {
            cohort.read();
            open += cohort.open;
        }
        sample.inFlight += holdsPlaces() ? open : 0;
        sample.overtaken += holdsPlaces() ? Math.min(open, overtaken) : 0;
        sample.unmeasured += kind() == Kind.NEW ? open : 0;
    }

    /**
     * The second pass, which learns from the calls that have ended.
     *
     * @param typicalNanos what calls of the service take, for an endpoint that has no baseline; 0 if unknown
     */
    void review(Bottleneck at, ColdStart coldStart, double typicalNanos, long now) {
        RoundSample sample = at.sample();
        double overdueNanos = overdueNanos(typicalNanos);
        recentWork *= sample.keep;

        justEnded.clear();
        int admitted = 0;
        overdue = 0;
        overtaken = 0;
        ages = 0;
        int kept = 0;
        for (int i = 0; i < cohorts.size(); i++) {
            Cohort cohort = cohorts.get(i);
            if (cohort.newlyAdmitted > 0 && cohort.newlyAdmitted == cohort.admitted) {
                // The calls of new endpoints may be streams, which must not stop a settled one from learning.
                cohort.unqueued = at.isUnqueued(kind() == Kind.SETTLED ? 0 : sample.unmeasured);
                cohort.behindQueue = at.queue.exists();
            }
            threads.note(cohort, now);
            admitted += cohort.newlyAdmitted - (failedAtOnce(cohort) ? cohort.failures.calls : 0);
            book(cohort, cohort.successes, true, at, coldStart);
            if (!failedAtOnce(cohort)) {
                book(cohort, cohort.failures, false, at, coldStart);
            } else if (holdsPlaces()) {
                sample.ended.excuse(cohort.failures.calls * cohort.failures.meanNanos);
            }
            // A call that was in flight while the process stood still shows no baseline.
            cohort.unqueued &= !sample.interrupted;
            long age = now - cohort.openedAt;
            if (age > horizonNanos) {
                expire(cohort, at);
            } else if (cohort.open > 0 || cohort.closesAt >= at.lastRoundAt()) {
                // A cohort stays for one more round, as a thread that was held up may still join it.
                cohorts.set(kept++, cohort);
                overdue += age > overdueNanos ? cohort.open : 0;
                overtaken += age > overdueNanos && streams.hasOvertaken(cohort) ? cohort.open : 0;
                ages += (double) age * cohort.open;
            }
        }
        cohorts.subList(kept, cohorts.size()).clear();
        lastEndAt = justEnded.calls() > 0 ? now : lastEndAt;
        answering = now - lastEndAt < overdueNanos;
        countArrivals(admitted, at);
        streams.closeRound(cohorts, lingering.get(), baseline.isKnown(), now);
    }

    /** Without a success to compare it with, no failure is taken for work. */
    private boolean failedAtOnce(Cohort cohort) {
        return !baseline.isKnown() || cohort.failures.meanNanos < INSTANT_FAILURE * baseline.nanos();
    }

    private double overdueNanos(double typicalNanos) {
        if (baseline.isKnown() && holdsPlaces()) {
            return baseline.nanos() * (PROMPT_BASELINES + OVERDUE_BASELINES_PER_SPREAD * baseline.spread())
                    + LoadEstimator.HARMLESS_WAIT_NANOS;
        }
        return typicalNanos == 0
                ? FIRST_OVERDUE_NANOS
                : Math.max(SOONEST_OVERDUE_NANOS, OVERDUE_TYPICAL_CALLS * typicalNanos);
    }

    private void book(Cohort cohort, Cohort.Ends ends, boolean success, Bottleneck at, ColdStart coldStart) {
        int calls = ends.calls;
        double nanos = ends.meanNanos;
        if (calls == 0) {
            return;
        }
        RoundSample sample = at.sample();
        justEnded.add(calls, nanos);
        streams.ended(calls, cohort.openedAt, success && nanos < PROMPT_BASELINES * baseline.nanos());
        if (kind() == Kind.LASTING) {
            return;
        }
        coldStart.ended(calls, nanos, baseline.nanos());
        double expectedWait = at.queue.shortest(baseline.isKnown() ? baseline.nanos() : nanos);
        // A call that came before the queue may have been served ahead of it, so its promptness proves nothing.
        boolean telling = cohort.behindQueue || nanos > baseline.nanos() + expectedWait / 2;
        if (telling && !cohort.unqueued && cohort.probe() == null) {
            sharing.add(calls, nanos, baseline, expectedWait);
        }
        learn(cohort, calls, nanos, at);
        Baseline own = cohort.baseline.isKnown() ? cohort.baseline : baseline;
        if (holdsPlaces()) {
            recentWork += calls * own.nanos();
            sample.ended.add(calls, nanos, own.nanos(), own.spread());
            sample.carried += calls * (own.workOf(calls, nanos, open) - own.nanos());
            double waited = nanos + sample.serverWaitNanos;
            if (LoadEstimator.isSlowed(waited, own.nanos())) {
                sample.slow.add(new RoundSample.Slow(calls, waited, cohort.openedAt));
            }
            sample.newestEndedAt = Math.max(sample.newestEndedAt, cohort.openedAt);
        }
    }

    private void learn(Cohort cohort, int calls, double nanos, Bottleneck at) {
        Probe probe = cohort.probe();
        if (!cohort.baseline.isKnown() && baseline.isKnown()) {
            cohort.baseline.guess(1, baseline.nanos());
        }
        if (probe != null) {
            probe.add(cohort.baseline, calls, nanos);
        } else if (cohort.unqueued && !at.isShedding()) {
            baseline.learn(calls, nanos);
        } else if (kind() == Kind.NEW || (kind() == Kind.MEASURED && baseline.isGuess() && !at.isShedding())) {
            baseline.guess(calls, at.queue.without(nanos));
        }
        // A probe must find the whole change itself, or it would take a queue that it has emptied for none.
        if (!at.isProbing()) {
            cohort.baseline.observe(calls, nanos);
        }
    }

    private void expire(Cohort cohort, Bottleneck at) {
        cohort.expire();
        lingering.addAndGet(cohort.open);
        open -= cohort.open;
        at.sample().hung += streams.expired(cohort, at.isOverloaded(), watched) ? 0 : cohort.open;
    }

    private void countArrivals(int admitted, Bottleneck at) {
        RoundSample sample = at.sample();
        sample.admitted += holdsPlaces() ? admitted : 0;
        if (holdsPlaces() && streams.hasSeenEnds()) {
            if (at.isCalm()) {
                usual.add(admitted, sample.nanos);
            }
            sample.arrivedWork += admitted * baseline.nanos();
            sample.usualWork += usual.concurrency() * sample.nanos;
        }
    }

    /**
     * Gives up the baseline once calls stay slow even without {@code longestWaitNanos}. The endpoint has then slowed by
     * itself, and must not be taken for one that waits in the queue.
     */
    void checkBaseline(double longestWaitNanos) {
        if (justEnded.mean() > PROMPT_BASELINES * baseline.nanos() + longestWaitNanos) {
            unexplained.add(justEnded);
        } else if (justEnded.calls() > 0) {
            unexplained.clear();
        }
        if (unexplained.calls() >= UNEXPLAINED_CALLS * (1 + baseline.spread())) {
            baseline.assume(unexplained);
            unexplained.clear();
            sharing.clear();
        }
    }

    /** Adds its open calls to a probe that has stopped waiting for them. Leaving them out would halve a long tail. */
    void addOpenCalls(Probe probe, long now) {
        if (hasManyOverdue() && baseline.sample.calls() < Math.min(open, Probe.FEWEST_OWN_CALLS)) {
            // Hardly any has ended, so these are no tail, and their age says little about how long they will take.
            return;
        }
        for (Cohort cohort : cohorts) {
            if (cohort.open > 0 && probe.equals(cohort.probe())) {
                probe.addOpen(
                        cohort.baseline.isKnown() ? cohort.baseline : baseline, cohort.open, now - cohort.openedAt);
            }
        }
    }

    /** The baselines of the calls that the running probe is waiting for. */
    double openProbeWork() {
        double work = 0;
        for (Cohort cohort : cohorts) {
            if (cohort.probe() != null) {
                work += cohort.open * Math.max(cohort.baseline.nanos(), baseline.nanos());
            }
        }
        return work;
    }

    Kind kind() {
        return streams.kind();
    }

    boolean holdsPlaces() {
        return kind() == Kind.MEASURED || kind() == Kind.SETTLED;
    }

    /** Whether it may be work whose baseline is unknown, or includes a queue. */
    boolean isUnproven() {
        return kind() == Kind.SETTLED ? baseline.isGuess() : kind() != Kind.LASTING;
    }

    /** Its calls in flight inside the horizon. */
    int open() {
        return open;
    }

    /** Those of them that are older than nearly any call that meets no queue. */
    int overdue() {
        return overdue;
    }

    /** Whether its overdue calls stand in a queue that moves, which a limit can shorten. Otherwise they hang. */
    boolean isQueueing() {
        return answering && holdsPlaces();
    }

    boolean hasManyOverdue() {
        return overdue > MANY_OVERDUE * open;
    }

    /** Its calls that are open past the horizon. */
    int lingering() {
        return lingering.get();
    }

    double meanAgeNanos() {
        return open == 0 ? 0 : ages / open;
    }

    /** The baselines of its calls that are in its bottleneck's U. */
    double recentWork() {
        return recentWork;
    }

    /** A tenant that floods may have raised the baseline, so the usual cost is that of the small ones. */
    FairShare.Costs costs() {
        double cost = smallBaseline.isKnown() ? Math.min(smallBaseline.nanos(), baseline.nanos()) : baseline.nanos();
        // A few calls that took no time must not make all others look endlessly costly.
        cost = Math.max(cost, FairShare.LEAST_COST * baseline.nanos());
        return new FairShare.Costs(cost, baseline.nanos() / cost);
    }

    /** Whether there is nothing left to follow until its next call. */
    boolean isIdle(long now) {
        return cohorts.isEmpty() && lingering.get() == 0 && now - lastCalledAt > UsualTraffic.MEMORY_NANOS;
    }
}
