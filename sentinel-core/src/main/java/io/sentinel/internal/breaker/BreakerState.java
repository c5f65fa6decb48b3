package io.sentinel.internal.breaker;

import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Permit;
import org.jspecify.annotations.Nullable;

/** One stay of a breaker in one state. It acts only while it is the current one, so an old call changes nothing. */
abstract class BreakerState {
    final Breaker breaker;

    BreakerState(Breaker breaker) {
        this.breaker = breaker;
    }

    abstract CircuitBreaker.State name();

    /** The answer to a call, or null if the breaker has moved on and its new state must be asked. */
    abstract @Nullable Permit reserve(Call call);

    abstract Usage usage(long now);

    void specChanged() {}
}
