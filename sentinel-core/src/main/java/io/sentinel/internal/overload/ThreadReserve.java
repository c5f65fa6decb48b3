package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Keeps the server's last threads from calls that hang. An endpoint whose overdue calls hold the threads is a <i>hog</i>,
 * and its calls are refused. Like an open breaker it gets a trial call now and then, as its old calls may never end.
 * Only the thread that closes rounds uses it.
 */
final class ThreadReserve {

    /** Overdue calls that hold this share of the threads are what makes them scarce. Healthy calls have far fewer. */
    private static final double HOGGED_THREADS = 0.2;

    /** One overdue call is chance, however few threads there are. */
    private static final int FEWEST_HOGGED = 2;

    /** Trial calls, and hogs that seem to have healed, may use up half of the reserve. */
    private static final double RISKED_THREADS = (1 + ServerBacklog.MOST_THREADS) / 2;

    /** A shorter stall ends by itself, and needs no trial. */
    private static final long FIRST_TRIAL_NANOS = SECOND;

    /** Each trial may lose a thread, so they come at ever longer distances: twenty of them cover an hour. */
    private static final double TRIAL_BACKOFF = 1.5;

    final SheddingLog log = new SheddingLog();

    private boolean hoggedBefore;
    private boolean scarce;
    private boolean mayRisk;
    private int hogged;

    /** Finds the hogs of this round. There are none unless {@code mayStart} agrees. */
    void judge(List<Endpoint> endpoints, int busy, int threads, BooleanSupplier mayStart, long now) {
        int overdue = 0;
        int threadless = 0;
        int healthy = 0;
        for (Endpoint endpoint : endpoints) {
            Use use = endpoint.threads;
            use.stuck = endpoint.overdue() + endpoint.lingering();
            use.forgiven = Math.min(use.forgiven, use.stuck);
            use.threadless |= busy > 0 && use.stuck > busy;
            overdue += use.stuck;
            threadless += use.threadless ? use.stuck : 0;
            healthy += endpoint.open() - endpoint.overdue();
        }
        // A stream may be open without a thread, so only busy threads that no healthy call explains are counted.
        int held = Math.min(overdue, busy - healthy);
        boolean hoggedNow = busy >= ServerBacklog.MOST_THREADS * threads
                && held >= Math.max(FEWEST_HOGGED, HOGGED_THREADS * threads);
        // A pause of the process makes all calls overdue for one round.
        scarce = hoggedNow && hoggedBefore && mayStart.getAsBoolean();
        hoggedBefore = hoggedNow;
        hogged = scarce ? held : hogged;
        mayRisk = busy < RISKED_THREADS * threads;
        // Long polls can hang too before they give their threads back, which shows as threads that nothing else
        // explains.
        boolean pollsBlameless = held - (overdue - threadless) < HOGGED_THREADS * threads / 2;
        boolean anyHog = false;
        for (Endpoint endpoint : endpoints) {
            Use use = endpoint.threads;
            boolean hog = scarce && !(use.threadless && pollsBlameless) && holdsThreads(endpoint);
            if (hog && !use.hog) {
                use.hogSince = now;
                use.trialAt = now + FIRST_TRIAL_NANOS;
            }
            use.hog = hog;
            anyHog |= hog;
        }
        scarce = anyHog;
    }

    private boolean holdsThreads(Endpoint endpoint) {
        int forgiven = mayRisk ? endpoint.threads.forgiven : 0;
        int all = endpoint.open() + endpoint.lingering() - forgiven;
        return endpoint.threads.stuck - forgiven >= Math.max(FEWEST_HOGGED, Endpoint.MANY_OVERDUE * all);
    }

    /** The terms for a hog whose calls hang. */
    Terms termsOf(Endpoint hog, long now) {
        return new Terms.Hogging(hogged, mayRisk && now >= hog.threads.trialAt ? 1 : 0, log);
    }

    boolean hasHogs() {
        return scarce;
    }

    /** The threads that overdue calls held when there last were hogs. */
    int hoggedThreads() {
        return hogged;
    }

    /** What is known of one endpoint's use of the threads. */
    static final class Use {

        private boolean hog;
        private long hogSince;
        private long trialAt;

        /** Its overdue calls, and how many of them are from before a trial call was answered. */
        private int stuck;

        private int forgiven;

        /** Whether it has had more calls open than threads were busy, as asynchronous long polls do. */
        private boolean threadless;

        boolean isHog() {
            return hog;
        }

        /** Takes in the latest reading of a cohort that was opened while it was a hog. */
        void noteTrial(Cohort cohort, long now) {
            if (cohort.newlyAdmitted > 0) {
                trialAt = hogSince + (long) (TRIAL_BACKOFF * (double) (now - hogSince));
            }
            if (cohort.successes.calls + cohort.failures.calls > 0) {
                forgiven = stuck;
            }
        }
    }
}
