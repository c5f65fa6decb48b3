package io.sentinel.benchmarks.overload.graph;

import java.util.List;

/**
 * Settings for a peer, by someone who knows the true capacities.
 *
 * @param callsPerWorker the limit on requests in flight, for each of a replica's workers; 0 for none
 * @param bulkhead the limit on calls in flight to each dependency; 0 for none
 * @param breaker a breaker for each dependency, which opens for a second when half of a second's calls fail
 * @param retries up to three attempts at once for a read or a failed connect, each on the next instance
 */
record Tuning(int callsPerWorker, int bulkhead, boolean breaker, boolean retries) {

    static final int ATTEMPTS = 3;
    static final int FEWEST_CALLS = 10;

    static final List<Tuning> ALL = List.of(
            new Tuning(0, 0, false, true),
            new Tuning(4, 0, false, true),
            new Tuning(12, 0, false, false),
            new Tuning(12, 0, false, true),
            new Tuning(12, 0, true, false),
            new Tuning(0, 15, false, true));
}
