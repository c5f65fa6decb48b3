package io.sentinel.spring.annotation;

import static io.sentinel.spring.annotation.Continuations.sequence;
import static io.sentinel.spring.annotation.Continuations.valueOrThrow;

import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.spring.annotation.Continuations.Step;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import kotlin.coroutines.Continuation;
import kotlinx.coroutines.CoroutineScopeKt;
import kotlinx.coroutines.DelayKt;
import kotlinx.coroutines.JobKt;
import kotlinx.coroutines.TimeoutCancellationException;
import kotlinx.coroutines.TimeoutKt;
import org.jspecify.annotations.Nullable;

/**
 * Runs suspending work in attempts, each within {@code withTimeout}. The caller gets a {@code TimeoutException} in place
 * of Kotlin's own, which is a cancellation and would end the caller's coroutine without a word.
 *
 * @param repeatable false once a flow has emitted a value
 */
record CoroutineAttempts(MethodAttempts attempts, Step work, BooleanSupplier repeatable) {

    @Nullable
    Object run(Continuation<Object> caller) throws Throwable {
        long nanos = attempts.begin();
        return sequence(caller, first -> bounded(nanos, first), (value, thrown, next) -> {
            if (thrown == null) {
                attempts.succeeded();
                return value;
            }
            long delay = attempts.failed(thrown, repeatable.getAsBoolean());
            if (delay == RemoteCall.NO_RETRY) {
                throw thrown;
            }
            return sequence(
                    next,
                    pausing -> DelayKt.delay(TimeUnit.NANOSECONDS.toMillis(delay), pausing),
                    (unit, stopped, again) -> {
                        valueOrThrow(unit, stopped);
                        return run(again);
                    });
        });
    }

    private @Nullable Object bounded(long nanos, Continuation<Object> caller) throws Throwable {
        if (nanos == Attempt.NO_TIMEOUT) {
            return work.run(caller);
        }
        AtomicBoolean stopped = new AtomicBoolean();
        Step limited = waiting -> TimeoutKt.withTimeout(
                TimeUnit.NANOSECONDS.toMillis(nanos),
                (scope, inner) -> Continuations.call(
                        inner,
                        self -> sequence(self, work, (value, thrown, next) -> {
                            stopped.set(!CoroutineScopeKt.isActive(scope));
                            return valueOrThrow(value, thrown);
                        })),
                waiting);
        return sequence(caller, limited, (value, thrown, next) -> {
            // A time-out of the work's own leaves this one's scope active, and one of the caller's ends the caller's.
            if (thrown instanceof TimeoutCancellationException && stopped.get() && JobKt.isActive(next.getContext())) {
                throw attempts.expired(nanos);
            }
            return valueOrThrow(value, thrown);
        });
    }
}
