package io.sentinel.spring.annotation;

import static io.sentinel.spring.annotation.Continuations.SUSPENDED;
import static io.sentinel.spring.annotation.Continuations.isSuspended;
import static io.sentinel.spring.annotation.KotlinMethods.PROXIES_USE_PUBLISHERS;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import java.lang.reflect.Method;
import kotlin.Result;
import kotlin.ResultKt;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Guards a suspend function. Where the proxy has other advice, it keeps to the form in which Spring hands results from
 * one advice to the next. Where it has none, the function runs in its caller's coroutine as if there were no proxy.
 */
final class SuspendAdapter implements ReturnTypeAdapter {

    private final Class<?> resultType;
    private final @Nullable Method boxer;

    SuspendAdapter(Class<?> resultType) {
        this.resultType = resultType;
        this.boxer = KotlinMethods.boxerOf(resultType);
    }

    @Override
    public boolean supports(Class<?> returnType) {
        return true;
    }

    @Override
    @SuppressWarnings("unchecked") // Continuations take any result once their types are erased.
    public @Nullable Object guard(GuardedCall call) throws Throwable {
        Continuation<Object> caller = (Continuation<Object>) call.continuation();
        Context threadsContext = Context.current();
        if (PROXIES_USE_PUBLISHERS && call.hasOtherAdvice()) {
            return CoroutinePublishers.mono(
                    caller,
                    () -> new CoroutineCall(call, threadsContext),
                    (each, continuation) -> run(call, each, continuation));
        }
        Object result = runForCaller(call, new CoroutineCall(call, threadsContext), caller);
        return PROXIES_USE_PUBLISHERS ? CoroutinePublishers.passThrough(call, result) : result;
    }

    /**
     * Two results cannot go back through the proxy, and are handed over by resuming the caller: a checked exception,
     * which a JDK proxy would wrap, and a value class, which a caller expects unboxed from a return.
     */
    private @Nullable Object runForCaller(GuardedCall call, CoroutineCall coroutine, Continuation<Object> caller) {
        Object result;
        try {
            result = run(call, coroutine, caller);
            if (boxer == null || result == null || isSuspended(result)) {
                return result;
            }
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            result = ResultKt.createFailure(checked);
        }
        Continuations.dispatch(caller, result);
        return SUSPENDED;
    }

    private @Nullable Object run(GuardedCall call, CoroutineCall coroutine, Continuation<Object> caller)
            throws Throwable {
        return coroutine.run(
                caller,
                (entry, continuation) -> asResumed(proceed(call, entry, continuation)),
                (thrown, continuation) -> asResumed(call.recover(thrown, continuation)));
    }

    /** Calls the suspend function, through the advice that is inside this one. */
    static @Nullable Object proceed(GuardedCall call, AsyncEntry entry, Continuation<Object> continuation)
            throws Throwable {
        if (!call.hasOtherAdvice()) {
            return call.invokeTarget(continuation);
        }
        Object result = call.proceed(entry, continuation);
        return PROXIES_USE_PUBLISHERS ? CoroutinePublishers.await(result, continuation) : result;
    }

    /** A function that never suspended returns the bare content of a value class, and a plain handler returns no Unit. */
    private @Nullable Object asResumed(@Nullable Object returned) {
        if (returned == null && resultType == Unit.class) {
            return Unit.INSTANCE;
        }
        if (boxer == null || isSuspended(returned) || resultType.isInstance(returned)) {
            return returned;
        }
        return returned == null && resultType != Result.class
                ? null
                : ReflectionUtils.invokeMethod(boxer, null, new Object[] {returned});
    }
}
