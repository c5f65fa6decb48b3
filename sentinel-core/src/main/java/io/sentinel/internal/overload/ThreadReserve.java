package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the server's last threads from calls that hang. An endpoint whose overdue calls hold the threads is a <i>hog</i>,
 * and its calls are refused. Like an open breaker it gets a trial call now and then, as its old calls may never end. Once
 * a trial is answered they are <i>written off</i>, and the server counts as smaller by their threads. Only the thread
 * that closes rounds uses it.
 */
final class ThreadReserve {

    /** Overdue calls that hold this share of the threads are what makes them scarce. Healthy calls have far fewer. */
    private static final double HOGGED_THREADS = 0.2;

    /** One overdue call is chance, however few threads there are. */
    private static final int FEWEST_HOGGED = 2;

    /** Each trial may lose a thread. They may use up this share of the threads, which is half of the reserve. */
    private static final double TRIAL_THREADS = (1 - ServerBacklog.MOST_THREADS) / 2;

    /** A shorter stall ends by itself, and needs no trial. */
    private static final long FIRST_TRIAL_NANOS = SECOND;

    /**
     * Each trial comes when the trouble is so many times as old as at the last: the first factor while all their threads
     * are left, and the second when none is. With 200 threads they then last for weeks.
     */
    private static final double FIRST_BACKOFF = 1.25;

    private static final double LAST_BACKOFF = 2.75;

    /** A hog after so long without one is a new trouble. */
    private static final long NEW_TROUBLE_NANOS = 30 * SECOND;

    final SheddingLog log = new SheddingLog();

    private boolean heldBefore;
    private boolean hasHogs;
    private int hogged;
    private long hoggedAt;

    // Hogs often hang on one dependency, so they take turns in one series of trials.
    private long troubleSince;
    private long trialAt;
    private @Nullable Endpoint onTrial;

    /** Finds the hogs of this round. There are none unless {@code mayStart} agrees. */
    void judge(List<Endpoint> endpoints, int busy, int threads, BooleanSupplier mayStart, long now) {
        int stuck = 0;
        int threadless = 0;
        int writtenOff = 0;
        int healthy = 0;
        for (Endpoint endpoint : endpoints) {
            Use use = endpoint.threads;
            use.stuck = endpoint.overdue() + endpoint.lingering();
            use.writtenOff = Math.min(use.writtenOff, use.stuck);
            use.threadless |= busy > 0 && use.stuck > busy;
            stuck += use.stuck;
            threadless += use.threadless ? use.stuck : 0;
            writtenOff += use.threadless ? 0 : use.writtenOff;
            healthy += endpoint.open() - endpoint.overdue();
        }
        // A stream may be open without a thread, so only busy threads that no healthy call explains are counted.
        int held = Math.min(stuck, busy - healthy);
        boolean heldNow = areScarce(held, busy, threads);
        // A pause of the process makes all calls overdue for one round.
        boolean scarce = heldNow && heldBefore && mayStart.getAsBoolean();
        heldBefore = heldNow;
        boolean restScarce = areScarce(held - writtenOff, busy - writtenOff, threads - writtenOff);
        // Long polls can hang too before they give their threads back, which leaves threads that nothing else explains.
        boolean pollsHoldThreads = held - (stuck - threadless) >= HOGGED_THREADS * threads / 2;
        hasHogs = false;
        for (Endpoint endpoint : endpoints) {
            Use use = endpoint.threads;
            // One that has lost threads before does not get the rest too.
            use.hog = scarce
                    && (restScarce || use.writtenOff > 0)
                    && (pollsHoldThreads || !use.threadless)
                    && holdsThreads(endpoint);
            use.hogAt = use.hog ? now : use.hogAt;
            hasHogs |= use.hog;
        }
        // The share of the trials' threads that is gone.
        double spent = Math.max(0, held - ServerBacklog.MOST_THREADS * threads) / Math.max(1, TRIAL_THREADS * threads);
        if (onTrial != null && onTrial.threads.triedAt == now) {
            double backoff = FIRST_BACKOFF + spent * (LAST_BACKOFF - FIRST_BACKOFF);
            trialAt = troubleSince + (long) (backoff * (double) (now - troubleSince));
        }
        onTrial = null;
        if (hasHogs) {
            hogged = held;
            planTrial(endpoints, spent < 1, now);
        }
    }

    private static boolean areScarce(int held, int busy, int threads) {
        return busy >= ServerBacklog.MOST_THREADS * threads
                && held >= Math.max(FEWEST_HOGGED, HOGGED_THREADS * threads);
    }

    private static boolean holdsThreads(Endpoint endpoint) {
        Use use = endpoint.threads;
        int all = endpoint.open() + endpoint.lingering() - use.writtenOff;
        return use.stuck - use.writtenOff >= Math.max(FEWEST_HOGGED, Endpoint.MANY_OVERDUE * all);
    }

    private void planTrial(List<Endpoint> endpoints, boolean affordable, long now) {
        if (hoggedAt == 0 || now - hoggedAt > NEW_TROUBLE_NANOS) {
            troubleSince = now;
            trialAt = now + FIRST_TRIAL_NANOS;
        }
        hoggedAt = now;
        Endpoint next = null;
        boolean answered = false;
        for (Endpoint endpoint : endpoints) {
            Use use = endpoint.threads;
            answered |= use.answeredAt == now;
            boolean called = now - endpoint.lastCalledAt() < FIRST_TRIAL_NANOS;
            if (use.hog && !endpoint.isQueueing() && called && (next == null || use.triedAt < next.threads.triedAt)) {
                next = endpoint;
            }
        }
        // The others may have healed with one that has answered.
        trialAt = answered ? now : trialAt;
        onTrial = now >= trialAt && affordable ? next : null;
    }

    /** The terms for a hog whose calls hang. */
    Terms termsOf(Endpoint hog) {
        return new Terms.Hogging(hogged, hog.equals(onTrial) ? 1 : 0, log);
    }

    boolean hasHogs() {
        return hasHogs;
    }

    /** The threads that overdue calls held when there last were hogs. */
    int hoggedThreads() {
        return hogged;
    }

    /** What is known of one endpoint's use of the threads. */
    static final class Use {

        private boolean hog;

        /** Its overdue calls, and how many of them are from before a trial was answered. */
        private int stuck;

        private int writtenOff;

        /** Whether it has had more calls open than threads were busy, as asynchronous long polls do. */
        private boolean threadless;

        // The latest rounds that found it a hog, and its trial begun and ended.
        private long hogAt;
        private long triedAt;
        private long answeredAt;

        boolean isHog() {
            return hog;
        }

        /** Takes in the latest reading of a cohort. A hog that was let go because others answered needs no trial. */
        void note(Cohort cohort, long now) {
            boolean trial = cohort.terms instanceof Terms.Hogging;
            triedAt = trial && cohort.newlyAdmitted > 0 ? now : triedAt;
            boolean letGo = !hog && answeredAt < hogAt && cohort.openedAt > hogAt;
            if ((trial || letGo) && cohort.successes.calls + cohort.failures.calls > 0) {
                answeredAt = now;
                writtenOff = trial ? stuck : Math.max(writtenOff, cohort.endpoint.lingering());
            }
        }
    }
}
