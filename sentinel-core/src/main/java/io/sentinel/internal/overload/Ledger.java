package io.sentinel.internal.overload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads the cohorts after each round, and teaches the endpoints what their calls took. It keeps a cohort only while
 * that has a call in flight inside the horizon. Apart from {@link #register}, one thread at a time uses it.
 */
final class Ledger {

    private static final double TYPICAL_MEMORY = 200;
    private static final double TYPICAL_CALLS = 8;
    private static final double INSTANT = 0.1;

    /** The logarithms of recent calls' baselines, whose mean a few very long ones do not move. */
    private final Times logNanos = new Times();

    private final Queue<Cohort> registered = new ConcurrentLinkedQueue<>();
    private List<Cohort> cohorts = new ArrayList<>();
    private final Gauge gauge;
    private final Drift drift = new Drift();

    Ledger(Gauge gauge) {
        this.gauge = gauge;
    }

    void register(Cohort cohort) {
        registered.add(cohort);
    }

    /** {@code crowded} says whether the cap on new endpoints is filling up. */
    Reading read(Round closing, boolean crowded, long now) {
        for (Cohort cohort = registered.poll(); cohort != null; cohort = registered.poll()) {
            cohorts.add(cohort);
        }
        Reading reading = new Reading();
        for (Cohort cohort : cohorts) {
            cohort.read();
            reading.inFlight += cohort.holdsPlaces ? cohort.open : 0;
        }
        Set<Endpoint> endpoints = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Cohort> kept = new ArrayList<>();
        for (Cohort cohort : cohorts) {
            if (!cohort.seen) {
                cohort.seen = true;
                cohort.quiet = cohort.holdsPlaces && cohort.round.quiet() && reading.inFlight <= gauge.useful() + 1;
                cohort.onTrial = cohort.endpoint.enrol(cohort);
                reading.admitted += (int) cohort.started();
            }
            endpoints.add(cohort.endpoint);
            if (book(cohort, closing, reading, now)) {
                kept.add(cohort);
            }
        }
        cohorts = kept;
        logNanos.fadeTo(TYPICAL_MEMORY);
        Endpoint.Neighbours neighbours =
                new Endpoint.Neighbours(Math.exp(logNanos.mean()), logNanos.calls() >= TYPICAL_CALLS, crowded, gauge);
        for (Endpoint endpoint : endpoints) {
            boolean counted = endpoint.holdsPlaces();
            reading.guess += endpoint.review(neighbours, now);
            reading.surfaced += !counted && endpoint.holdsPlaces() ? endpoint.open() : 0;
        }
        countPlaces(reading, now);
        return reading;
    }

    /** Says whether the cohort is still needed. */
    @SuppressWarnings("ReferenceEquality") // Each round is one instance.
    private boolean book(Cohort cohort, Round closing, Reading reading, long now) {
        Endpoint endpoint = cohort.endpoint;
        endpoint.successes.follow(drift.total(), true);
        book(cohort, cohort.successes, endpoint.successes, reading);
        book(cohort, cohort.others, endpoint.others, reading);
        double age = (double) (now - cohort.openedAt);
        if (age > endpoint.horizonNanos(cohort)) {
            cohort.holdsPlaces = false;
            cohort.newcomer = false;
            endpoint.settle(cohort, cohort.open, age);
            return false;
        }
        endpoint.count(cohort, age);
        // Calls may yet join the cohorts of the closing round.
        return cohort.open > 0 || cohort.round == closing;
    }

    @SuppressWarnings("ReferenceEquality") // An endpoint has two baselines.
    private void book(Cohort cohort, Cohort.Ends ends, Baseline baseline, Reading reading) {
        if (ends.calls == 0) {
            return;
        }
        Endpoint endpoint = cohort.endpoint;
        endpoint.settle(cohort, ends.calls, ends.meanNanos);
        boolean success = baseline == endpoint.successes;
        if (success) {
            endpoint.succeeded(cohort, ends.calls, ends.meanNanos);
            logNanos.add(ends.calls, Math.log(baseline.isKnown() ? baseline.nanos() : gauge.unqueued(ends.meanNanos)));
        }
        baseline.observe(ends.calls, ends.meanNanos);
        if (endpoint.standing() == Endpoint.Standing.NEW && cohort.onTrial) {
            baseline.sample.add(ends.calls, gauge.unqueued(ends.meanNanos));
        }
        if (!endpoint.holdsPlaces()) {
            if (success && endpoint.standing() != Endpoint.Standing.NEW && baseline.isGuess()) {
                baseline.learn(ends.calls, gauge.unqueued(ends.meanNanos));
            }
            return;
        }
        // Calls that fail at once are no load, and would make the service look quicker and more erratic than it is.
        if (!success && ends.meanNanos < INSTANT * endpoint.successes.nanos()) {
            reading.admitted -= ends.calls;
            reading.ended.excuse(ends.calls * ends.meanNanos);
            return;
        }
        // A first failure may be a time-out in the very queue that is to be found, so it counts as a success at most.
        double most = endpoint.successes.isKnown() ? endpoint.successes.nanos() : ends.meanNanos;
        double worth = baseline.isKnown() ? baseline.nanos() : Math.min(most, ends.meanNanos);
        Probe probe = runningProbe(cohort);
        if (probe != null) {
            probe.add(baseline, ends.calls, ends.meanNanos);
        } else if (cohort.bookedNanos > 0 && success) {
            baseline.amend(ends.calls, cohort.bookedNanos, ends.meanNanos);
        } else if (cohort.quiet) {
            baseline.learn(ends.calls, ends.meanNanos);
        } else if (success && baseline.isGuess()) {
            baseline.learn(ends.calls, gauge.unqueued(ends.meanNanos));
        }
        reading.newestEnded = Math.max(reading.newestEnded, cohort.openedAt);
        reading.ended.add(ends.calls, ends.meanNanos, worth, baseline.spread());
    }

    private static @Nullable Probe runningProbe(Cohort cohort) {
        Probe probe = cohort.round.probe();
        return probe != null && probe.isRunning() ? probe : null;
    }

    private void countPlaces(Reading reading, long now) {
        reading.inFlight = 0;
        for (Cohort cohort : cohorts) {
            if (cohort.onTrial && !cohort.holdsPlaces && cohort.endpoint.holdsPlaces()) {
                // The trial has just booked these calls at their age.
                cohort.bookedNanos = now - cohort.openedAt;
            }
            cohort.holdsPlaces = cohort.endpoint.holdsPlaces();
            cohort.newcomer = cohort.endpoint.isNewcomer();
            reading.newcomers += cohort.newcomer ? cohort.open : 0;
            if (cohort.holdsPlaces) {
                reading.inFlight += cohort.open;
                double work = cohort.open * cohort.endpoint.successes.nanos();
                reading.openWork += work;
                reading.probeWork += runningProbe(cohort) == null ? 0 : work;
            } else if (cohort.endpoint.standing() == Endpoint.Standing.STUCK) {
                reading.stuck += cohort.open;
            }
        }
    }

    /** Ends the probe. Its open calls are booked at a guess from their age, or a heavy tail would be halved. */
    Probe.Result conclude(Probe running, long now) {
        for (Cohort cohort : cohorts) {
            // What a trial booked is about to be replaced, and can no longer be amended.
            cohort.bookedNanos = cohort.onTrial ? 0 : cohort.bookedNanos;
            if (runningProbe(cohort) != null && cohort.holdsPlaces && cohort.open > 0) {
                cohort.bookedNanos =
                        Math.max(1, now - cohort.openedAt) * (1.1 + Math.min(1, cohort.endpoint.successes.spread()));
                running.add(cohort.endpoint.successes, cohort.open, cohort.bookedNanos);
            }
        }
        return running.conclude(drift);
    }

    /** The process stood still, so the times of the calls in flight teach nothing. */
    void distrustOpenCalls() {
        cohorts.forEach(cohort -> cohort.quiet = false);
    }

    /** What one round showed. */
    static final class Reading {

        final Completions ended = new Completions();
        int admitted;

        /** When the youngest of the calls that ended was admitted. */
        long newestEnded;

        /** The calls that hold places, and the sum of their baselines. */
        int inFlight;

        double openWork;

        /** The part of that sum that the running probe is waiting for. */
        double probeWork;

        int stuck;

        /** The calls in flight of endpoints that took no places until now. */
        int surfaced;

        /** A guess at the useful concurrency of endpoints that have just ended their trial. */
        int guess;

        /** The calls in flight that count toward the cap on new endpoints. */
        int newcomers;

        /** The requests in the server's own queue that count as in flight. */
        int inLine;

        double openBaseline() {
            return Math.max(1, openWork / Math.max(1, inFlight));
        }
    }
}
