package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Permit;
import org.jspecify.annotations.Nullable;

/** Refuses every call for the rule's time window. The first call after that begins a trial. */
final class OpenState extends BreakerState {

    /** A breaker that nobody has tried for this long past its deadline says nothing about its resource any more. */
    static final long REMEMBERED_NANOS = 60 * EngineClock.SECOND;

    private final long since;
    private final int fanOut;

    /** Whether the deadline came from a debt, which the sketch has already. */
    private final boolean owed;

    private OpenState(Breaker breaker, long since, int fanOut, boolean owed) {
        super(breaker);
        this.since = since;
        this.fanOut = fanOut;
        this.owed = owed;
    }

    /** {@code fanOut} is how many probes the next trial lets through together; see {@link HalfOpenState}. */
    static OpenState since(long now, Breaker breaker, int fanOut) {
        return new OpenState(breaker, now, fanOut, false);
    }

    static OpenState until(long deadline, Breaker breaker) {
        return new OpenState(breaker, deadline - breaker.spec().openNanos(), 1, true);
    }

    @Override
    CircuitBreaker.State name() {
        return CircuitBreaker.State.OPEN;
    }

    @Override
    @Nullable
    Permit reserve(Call call) {
        long left = deadline() - call.nanos();
        if (left > 0) {
            return breaker.refuse(call, left);
        }
        breaker.move(this, new HalfOpenState(breaker, fanOut, call.nanos()), call, null);
        return null;
    }

    private long deadline() {
        return since + breaker.spec().openNanos();
    }

    @Override
    Usage usage(long now) {
        if (now < deadline() && !owed) {
            return Usage.blockedUntil(deadline(), now);
        }
        return now < deadline() + REMEMBERED_NANOS ? Usage.LEARNED : Usage.IDLE;
    }
}
