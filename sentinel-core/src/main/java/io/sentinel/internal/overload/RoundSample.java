package io.sentinel.internal.overload;

/** What the calls of one bottleneck showed in one round. */
final class RoundSample {

    final Completions ended = new Completions();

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

    /** The calls in flight of new endpoints, which hold none. */
    int unmeasured;

    /** The requests in the server's own queue that count as in flight. */
    double inServerQueue;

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

    int offered() {
        return admitted + refused;
    }
}
