package io.sentinel.spring.annotation;

import java.util.function.Supplier;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * With kotlinx-coroutines-reactor on the class path, advice on a suspend function gets a publisher from the advice inside
 * it, and must return one, which the proxy then awaits. This converts both ways, and is loaded only then.
 */
final class CoroutinePublishers {

    private CoroutinePublishers() {}

    interface Body {
        @Nullable
        Object run(CoroutineCall call, Continuation<Object> continuation) throws Throwable;
    }

    /** Each subscription is a call. A cancelled one frees its slot at once, as the caller does not wait for its end. */
    static Object mono(Continuation<?> caller, Supplier<CoroutineCall> calls, Body body) {
        return Mono.defer(() -> {
            CoroutineCall call = calls.get();
            return MonoKt.mono(
                            withoutJob(caller),
                            (scope, started) -> Continuations.call(started, self -> settle(body, call, self)))
                    .flatMap(
                            result -> result instanceof Failed failed ? Mono.error(failed.thrown()) : Mono.just(result))
                    .doOnCancel(call::abandon);
        });
    }

    /** A failure leaves the coroutine as a value. Thrown just after a cancellation, it would be logged as uncaught. */
    private static @Nullable Object settle(Body body, CoroutineCall call, Continuation<Object> caller)
            throws Throwable {
        return Continuations.sequence(
                caller,
                running -> body.run(call, running),
                (value, thrown, next) -> thrown == null ? value : new Failed(thrown));
    }

    private record Failed(Throwable thrown) {}

    /** What a suspend function that gives {@code flow} returns to the proxy. */
    static Object of(GuardedCall call, Flow<Object> flow) {
        // This is the proxy's own test, which sees a flow only if kotlin-reflect is there.
        return KotlinMethods.isFlow(new MethodParameter(call.calledMethod(), -1).getParameterType())
                ? ReactorFlowKt.asFlux(flow, withoutJob((Continuation<?>) call.continuation()))
                : Mono.just(flow);
    }

    /** The result of the suspend function, from what the advice inside has returned. */
    static @Nullable Object await(@Nullable Object returned, Continuation<Object> continuation) {
        if (returned instanceof Mono<?> mono) {
            return MonoKt.awaitSingleOrNull(mono, continuation);
        }
        return returned instanceof Flux<?> flux ? ReactiveFlowKt.asFlow(flux) : returned;
    }

    /**
     * Makes the proxy return {@code result} as it is, even if that is the marker of a suspension. The proxy awaits it on
     * a stand-in for the caller, as the real one might be cancelled meanwhile and would then be resumed twice.
     */
    static Object passThrough(GuardedCall call, @Nullable Object result) {
        call.replaceContinuation(NeverResumed.INSTANCE);
        return Mono.justOrEmpty(result);
    }

    private static CoroutineContext withoutJob(Continuation<?> caller) {
        return caller.getContext().minusKey(Job.Key);
    }

    private enum NeverResumed implements Continuation<Object> {
        INSTANCE;

        @Override
        public CoroutineContext getContext() {
            return EmptyCoroutineContext.INSTANCE;
        }

        @Override
        public void resumeWith(Object result) {
            throw new IllegalStateException("A result that was ready has been awaited later");
        }
    }
}
