package io.sentinel.spi;

import io.sentinel.rule.DegradeRule;

/** A live view of one circuit breaker. */
public interface CircuitBreaker {

    /** Whether calls get through. */
    enum State {
        /** Refuses. The first call after the rule's time window becomes a probe. */
        OPEN,
        /** A few probes are let through to decide, and all other calls are refused. */
        HALF_OPEN,
        CLOSED
    }

    /** A copy of the breaker's rule. */
    DegradeRule getRule();

    State currentState();
}
