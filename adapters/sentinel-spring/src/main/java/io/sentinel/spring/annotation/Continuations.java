package io.sentinel.spring.annotation;

import io.sentinel.Context;
import io.sentinel.Scope;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.coroutines.jvm.internal.ContinuationImpl;
import org.jspecify.annotations.Nullable;

/**
 * Calls suspending code from Java, by the convention that Kotlin's compiler follows: a {@link Step} returns its result,
 * throws, or returns {@link #SUSPENDED} and later resumes the continuation that it was given.
 */
final class Continuations {

    static final Object SUSPENDED = IntrinsicsKt.getCOROUTINE_SUSPENDED();

    private Continuations() {}

    interface Step {
        @Nullable
        Object run(Continuation<Object> continuation) throws Throwable;
    }

    /** What follows a step, which gave {@code value} unless {@code thrown} is set. It may suspend too. */
    interface Next {
        @Nullable
        Object run(@Nullable Object value, @Nullable Throwable thrown, Continuation<Object> continuation)
                throws Throwable;
    }

    /** Runs {@code first} and then, however and whenever that ends, {@code next}. */
    static @Nullable Object sequence(Continuation<Object> caller, Step first, Next next) throws Throwable {
        Object value;
        try {
            value = first.run(new Frame(caller, next));
        } catch (Throwable thrown) {
            return next.run(null, thrown, caller);
        }
        return isSuspended(value) ? value : next.run(value, null, caller);
    }

    /**
     * Runs {@code step} in another coroutine context, and with {@code inside} as the thread's context until it first
     * suspends. Unlike {@code withContext} it starts no new job, so a flow may emit across it.
     *
     * @param outside the thread's context for the caller, when the step resumes it
     */
    static @Nullable Object switchTo(
            CoroutineContext coroutine, Context inside, Context outside, Continuation<Object> caller, Step step)
            throws Throwable {
        try (Scope scope = inside.open()) {
            return step.run(new Frame(new Boundary(coroutine, outside, caller), null));
        }
    }

    /** Resumes through the caller's dispatcher, which also puts back the caller's thread-locals. */
    static void dispatch(Continuation<Object> caller, Object result) {
        IntrinsicsKt.intercepted(new Frame(caller, null)).resumeWith(result);
    }

    @SuppressWarnings("ReferenceEquality") // A marker, and a result's own equals must not be called.
    static boolean isSuspended(@Nullable Object result) {
        return result == SUSPENDED;
    }

    static @Nullable Object valueOrThrow(@Nullable Object value, @Nullable Throwable thrown) throws Throwable {
        if (thrown != null) {
            throw thrown;
        }
        return value;
    }

    /** Runs a step for a Kotlin caller, who declares no exceptions and takes any. */
    @SuppressWarnings("unchecked") // Continuations take any result once their types are erased.
    static <T extends Throwable> @Nullable Object call(Continuation<?> caller, Step step) throws T {
        try {
            return step.run((Continuation<Object>) caller);
        } catch (Throwable thrown) {
            throw (T) thrown;
        }
    }

    /** It extends what compiled suspend functions extend, as only such a continuation is resumed by its dispatcher. */
    @SuppressWarnings("serial") // Never serialized.
    private static final class Frame extends ContinuationImpl {

        private @Nullable Next next;

        Frame(Continuation<Object> caller, @Nullable Next next) {
            super(caller);
            this.next = next;
        }

        @Override
        protected @Nullable Object invokeSuspend(Object result) {
            Next pending = next;
            if (pending == null) {
                return result;
            }
            next = null;
            Throwable thrown = failureIn(result);
            return call(this, self -> pending.run(thrown == null ? result : null, thrown, self));
        }

        private static @Nullable Throwable failureIn(Object result) {
            try {
                ResultKt.throwOnFailure(result);
                return null;
            } catch (Throwable thrown) {
                return thrown;
            }
        }
    }

    private record Boundary(CoroutineContext coroutine, Context outside, Continuation<Object> caller)
            implements Continuation<Object> {

        @Override
        public CoroutineContext getContext() {
            return coroutine;
        }

        @Override
        public void resumeWith(Object result) {
            // An unconfined caller goes on right here, where the thread still has the step's context.
            try (Scope scope = outside.open()) {
                dispatch(caller, result);
            }
        }
    }
}
