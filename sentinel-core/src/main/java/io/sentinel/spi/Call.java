package io.sentinel.spi;

import org.jspecify.annotations.Nullable;

/** A call as guards and listeners see it. */
public interface Call {

    String resource();

    Caller caller();

    /** The call's weight, normally 1 and never negative. */
    int count();

    /** Whether the call counts toward system rules: it is inbound, and not part of a request that already counts. */
    boolean inbound();

    /** Whether the call would sooner wait briefly for a permit than be refused. */
    boolean prioritized();

    /** Whether a rate limit that has anything left must admit the call, and be charged its whole weight. */
    default boolean mayOverdraw() {
        return false;
    }

    /** The class of the request that the call is, or is made within. */
    Priority priority();

    /** A hash of the request's tenant, if one of our services passed it on with a valid signature. */
    default @Nullable String upstreamTenant() {
        return null;
    }

    /**
     * The request's place in the order of shedding within its priority, from 0 to 65,535, where the highest is shed
     * first. It is the same in every service, and close for all requests of one user. -1 if back-pressure is off.
     */
    default int userRank() {
        return -1;
    }

    /** When the request's caller gives up, on the clock of {@link #nanos()}; {@link Long#MAX_VALUE} if it never does. */
    default long deadlineNanos() {
        return Long.MAX_VALUE;
    }

    /** The number of arguments that hot-parameter rules can see. */
    int argumentCount();

    @Nullable
    Object argument(int index);

    /** The web request behind the call, if there is one. */
    RequestParts request();

    /**
     * When the call arrived and, once it has been admitted, when that was. This is the engine's time: nanoseconds that
     * start from the wall clock's and never go back.
     */
    long nanos();

    /** Whether the call is held in a queue, or waits for a permit store, and so has not been admitted yet. */
    default boolean isWaiting() {
        return false;
    }
}
