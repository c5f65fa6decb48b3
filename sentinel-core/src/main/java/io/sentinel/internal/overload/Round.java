package io.sentinel.internal.overload;

import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.spi.Priority;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which calls are admitted for a few milliseconds.
 *
 * @param limits null while there is none
 * @param quiet whether so little is in flight that this round's calls show their baselines
 * @param probe the experiment that this round's calls are part of
 * @param wary whether the service is not known to be well, so that endpoints outside the limit get caps
 * @param newcomerCap how many calls of all {@linkplain Newcomers new endpoints} may be in flight while it is wary
 */
record Round(
        long closesAt,
        @Nullable Limits limits,
        boolean quiet,
        @Nullable Probe probe,
        boolean wary,
        int newcomerCap,
        AdaptiveStatus status) {

    static final Round NONE =
            new Round(Long.MIN_VALUE, null, false, null, true, Newcomers.FIRST_CAP, AdaptiveStatus.IDLE);

    /**
     * A call is admitted while fewer calls than its class's number are in flight.
     *
     * @param admittedShare of the calls that have lately asked
     */
    record Limits(int critical, int normal, int sheddable, double admittedShare) {

        int of(Priority priority) {
            return switch (priority) {
                case CRITICAL -> critical;
                case NORMAL -> normal;
                case SHEDDABLE -> sheddable;
            };
        }
    }
}
