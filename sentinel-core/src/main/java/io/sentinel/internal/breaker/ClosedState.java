package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import org.jspecify.annotations.Nullable;

/** Admits every call, and opens the breaker when too many of the recent ones were bad. */
final class ClosedState extends BreakerState implements Permit {

    /** Calls are not followed under an error rule, so the state is kept this long for their failures to reach it. */
    private static final long LONGEST_CALL_NANOS = 300 * EngineClock.SECOND;

    private volatile OutcomeWindow window;

    /** Null unless the rule is about slow calls. */
    private final @Nullable RunningCalls<TimedCall> running;

    /** Kept to the second, so that calls seldom write it. A lost update is harmless. */
    private long lastCalled;

    ClosedState(Breaker breaker) {
        super(breaker);
        this.window = new OutcomeWindow(breaker.spec().windowNanos());
        this.running = breaker.spec().judgesTime() ? new RunningCalls<>() : null;
    }

    @Override
    CircuitBreaker.State name() {
        return CircuitBreaker.State.CLOSED;
    }

    @Override
    @Nullable
    Permit reserve(Call call) {
        long now = call.nanos();
        if (now - lastCalled > EngineClock.SECOND) {
            lastCalled = now;
        }
        if (running == null) {
            return this;
        }
        countSlowCalls(running, now);
        if (!breaker.isIn(this)) {
            return null;
        }
        TimedCall timed = new TimedCall(call, running);
        running.add(timed, now);
        return timed;
    }

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        if (outcome != Outcome.IGNORED) {
            count(outcome == Outcome.FAILURE, call, endNanos);
        }
    }

    /** A call is slow from the moment it passes the threshold, whether it ends later, is cancelled or hangs for good. */
    private void countSlowCalls(RunningCalls<TimedCall> calls, long now) {
        long slowNanos = breaker.spec().slowNanos();
        for (TimedCall slow = calls.pollSlow(slowNanos, now); slow != null; slow = calls.pollSlow(slowNanos, now)) {
            count(true, slow.call, slow.since + slowNanos);
        }
    }

    private void count(boolean bad, Call call, long now) {
        if (!bad && window.addIfUneventful(now)) {
            return;
        }
        BreakerSpec spec = breaker.spec();
        OutcomeWindow.Counts counts = window.add(bad, now, spec.minimumCalls());
        if (counts.meetsMinimum()) {
            spec.exceededBy(counts.bad(), counts.calls())
                    .ifPresent(measure -> breaker.move(this, OpenState.since(now, breaker, 1), call, measure));
        }
    }

    @Override
    void specChanged() {
        long lengthNanos = breaker.spec().windowNanos();
        if (window.hasLength(lengthNanos)) {
            window.reconsider();
        } else {
            window = new OutcomeWindow(lengthNanos);
        }
    }

    @Override
    Usage usage(long now) {
        boolean idle = now - lastCalled > LONGEST_CALL_NANOS && window.isEmpty(now);
        return idle ? Usage.IDLE : Usage.LEARNED;
    }

    private final class TimedCall extends RunningCalls.Node<TimedCall> implements Permit {
        private final RunningCalls<TimedCall> calls;

        TimedCall(Call call, RunningCalls<TimedCall> calls) {
            super(call);
            this.calls = calls;
        }

        @Override
        public void cancel(Call cancelled) {
            calls.remove(this);
        }

        @Override
        public void complete(Call ended, Outcome outcome, long endNanos) {
            countSlowCalls(calls, endNanos);
            boolean slow = endNanos - ended.nanos() >= breaker.spec().slowNanos();
            if (calls.remove(this) && (slow || outcome != Outcome.IGNORED)) {
                count(slow, ended, endNanos);
            }
        }
    }
}
