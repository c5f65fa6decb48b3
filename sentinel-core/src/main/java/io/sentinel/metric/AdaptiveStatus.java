package io.sentinel.metric;

import java.time.Duration;

/**
 * What an adaptive limit is doing, and the measurements that it does it for.
 *
 * @param limit how many calls may be in flight; while the state is open, where refusing would begin
 * @param inFlight the calls that count toward the limit, which streams do not
 * @param usefulConcurrency how many calls would be in flight at the present throughput if none had to wait
 * @param latency the mean time of recent calls
 * @param baseline what the same calls take when nothing is in their way
 */
public record AdaptiveStatus(
        State state, int limit, int inFlight, double usefulConcurrency, Duration latency, Duration baseline) {

    /** Before the first call. */
    public static final AdaptiveStatus IDLE = new AdaptiveStatus(State.OPEN, 0, 0, 0, Duration.ZERO, Duration.ZERO);

    /** From calm to overloaded. */
    public enum State {
        /** There is no limit. */
        OPEN,
        /** Calls that hang hold many of the server's threads, and their resources get no more. */
        CAPPED,
        /** More calls keep coming than can be served. The limit is a little above the useful concurrency. */
        SHEDDING,
        /** The same, but the limit is lower for a moment, to measure the baseline. */
        PROBING
    }
}
