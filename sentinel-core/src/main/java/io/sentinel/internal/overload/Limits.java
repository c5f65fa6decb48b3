package io.sentinel.internal.overload;

import org.jspecify.annotations.Nullable;

/**
 * The terms on which one bottleneck admits calls for one round. A call is admitted while fewer calls than the number
 * for its {@linkplain FairShare.Band band} are in flight.
 *
 * @param probe the probe whose sample this round's calls are, if any
 */
record Limits(
        int fitting, int marginal, int excess, @Nullable Probe probe) {

    int of(FairShare.Band band) {
        return switch (band) {
            case FITTING -> fitting;
            case MARGINAL -> marginal;
            case EXCESS -> excess;
        };
    }
}
