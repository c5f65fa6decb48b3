package io.sentinel.internal.overload;

import java.util.ArrayList;
import java.util.List;

/** What the calls of one bottleneck showed in one round. */
final class RoundSample {

    final Completions ended = new Completions();

    /** Those of them that took clearly longer than their baselines. */
    final List<Slow> slow = new ArrayList<>();

    /** The work that U counts in this round beyond those calls' baselines. See {@link Baseline#workOf}. */
    double carried;

    /** The length of the round, without a pause of the process. */
    double nanos;

    /** Whether the round took far longer than planned, because the process stood still or no call came. */
    boolean interrupted;

    /** The share of a recent average that outlasts the round. */
    double keep;

    int admitted;
    int refused;

    /** The calls that hold places. */
    int inFlight;

    /** The overdue ones among them that a later call has promptly overtaken. */
    int overtaken;

    /** The calls in flight of new endpoints, which hold none. */
    int unmeasured;

    /** The requests in the server's own queue that count as in flight. */
    double inServerQueue;

    /** About how long the calls that ended had waited there. */
    double serverWaitNanos;

    /** The baselines of the new calls, and what they would add up to at the usual traffic. */
    double arrivedWork;

    double usualWork;

    /** The calls that reached the horizon, while no later call of their endpoint got through. */
    int hung;

    /** When the youngest of the calls that ended was admitted. */
    long newestEndedAt;

    double backlog() {
        return inFlight + inServerQueue;
    }

    /** Whether the server's queue is a large part of that. */
    boolean waitsForServer() {
        return inServerQueue > inFlight / 2.0;
    }

    /** Calls of one cohort, and their mean time with the wait for a thread. */
    record Slow(int count, double nanos, long admittedAt) {}
}
