package io.sentinel.metric;

import java.util.List;

/**
 * What the protection between services has done since the engine started.
 *
 * @param expiredDeadlines the calls that were refused or cut short because their request had no time left
 */
public record OutboundStatus(long expiredDeadlines, List<Service> services) {

    /**
     * One service that this application calls.
     *
     * @param retriesLeft what the retry budget holds now
     * @param retriesDenied the retries that were not made because the budget was spent
     * @param throttled the calls that were refused locally because the service was shedding
     */
    public record Service(
            String name,
            long ejections,
            long retries,
            long retriesLeft,
            long retriesDenied,
            long throttled,
            List<Instance> instances) {}

    /**
     * One instance of a service.
     *
     * @param failureRate the share of its last few calls that failed or were shed, from 0 to 1
     * @param relativeLatency how many times as long as usual its last few calls took
     */
    public record Instance(String address, State state, int inFlight, double failureRate, double relativeLatency) {}

    /** Whether an instance gets its share of the calls. */
    public enum State {
        ACTIVE,
        /** It is new or has just returned, and its share is growing. */
        EASING_IN,
        EJECTED_FAILING,
        EJECTED_SLOW;

        public boolean isEjected() {
            return this == EJECTED_FAILING || this == EJECTED_SLOW;
        }
    }
}
