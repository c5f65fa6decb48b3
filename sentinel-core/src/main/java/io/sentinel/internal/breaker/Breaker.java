package io.sentinel.internal.breaker;

import io.sentinel.block.DegradeException;
import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.Usage;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker.
 *
 * <p><b>Invariant.</b> Each stay in a state is one object, and a move from it happens at most once. The state that
 * admits a call also hears how it ends. So only probes decide a trial, a call from before an opening counts for
 * nothing after it, and listeners hear each change once.
 */
final class Breaker extends KeyState implements CircuitBreaker {
    private static final int BYTES = 128 + OutcomeWindow.BYTES;

    private final SentinelListener listener;
    private volatile BreakerState state;

    /** Immutable. A call that still sees the one from before a reload is as one that came a moment sooner. */
    private BreakerSpec spec;

    /** A breaker that was evicted while it was open has a debt, and stays open until that has run out. */
    Breaker(BreakerSpec spec, Debt debt, SentinelListener listener) {
        this.spec = spec;
        this.listener = listener;
        this.state = debt.isEmpty() ? new ClosedState(this) : OpenState.until(debt.lastReturn(), this);
    }

    /** Takes over a rule with the same grade and window, and keeps its state. */
    @SuppressWarnings("ReferenceEquality") // A guard passes the same instance until its rule changes.
    void follow(BreakerSpec latest) {
        if (spec != latest) {
            spec = latest;
            state.specChanged();
        }
    }

    Permit reserve(Call call) {
        Permit permit = state.reserve(call);
        while (permit == null) {
            permit = state.reserve(call);
        }
        return permit;
    }

    BreakerSpec spec() {
        return spec;
    }

    @SuppressWarnings("ReferenceEquality") // Each stay is one instance.
    boolean isIn(BreakerState expected) {
        return state == expected;
    }

    /** Does nothing if another thread has moved first. The caller must hold no lock, as listeners are called. */
    void move(BreakerState from, BreakerState to, Call call, @Nullable Double measure) {
        synchronized (this) {
            if (!isIn(from)) {
                return;
            }
            state = to;
        }
        listener.onBreakerTransition(
                new BreakerTransition(call.resource(), getRule(), from.name(), to.name(), measure));
    }

    Permit refuse(Call call, long retryAfterNanos) {
        return new Permit.Refused(new DegradeException(call.resource(), spec.rule(), retryAfterNanos));
    }

    @Override
    public DegradeRule getRule() {
        return RuleType.DEGRADE.copy(spec.rule());
    }

    @Override
    public State currentState() {
        return state.name();
    }

    @Override
    public Usage usage(long now) {
        return state.usage(now);
    }

    @Override
    public int bytes() {
        return BYTES;
    }
}
