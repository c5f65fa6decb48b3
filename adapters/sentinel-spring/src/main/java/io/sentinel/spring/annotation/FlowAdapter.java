package io.sentinel.spring.annotation;

import static io.sentinel.spring.annotation.Continuations.sequence;
import static io.sentinel.spring.annotation.Continuations.switchTo;
import static io.sentinel.spring.annotation.Continuations.valueOrThrow;

import io.sentinel.Context;
import io.sentinel.spring.annotation.Continuations.Step;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowCollector;
import kotlinx.coroutines.flow.FlowKt;
import org.jspecify.annotations.Nullable;

/**
 * Guards a function that returns a {@code Flow}. Each collection is one call, and runs the function once it is admitted.
 *
 * @param suspends whether the function is also a suspend function
 */
record FlowAdapter(boolean suspends) implements ReturnTypeAdapter {

    @Override
    public boolean supports(Class<?> returnType) {
        return KotlinMethods.isFlow(returnType);
    }

    @Override
    public Object guard(GuardedCall call) {
        Context atCall = Context.current();
        Flow<Object> guarded = FlowKt.flow((collector, collecting) -> Continuations.call(collecting, caller -> {
            Context atCollection = Context.current();
            return run(call, new CoroutineCall(call, atCollection != null ? atCollection : atCall), collector, caller);
        }));
        return suspends && KotlinMethods.PROXIES_USE_PUBLISHERS ? CoroutinePublishers.of(call, guarded) : guarded;
    }

    private @Nullable Object run(
            GuardedCall call, CoroutineCall coroutine, FlowCollector<Object> collector, Continuation<Object> caller)
            throws Throwable {
        CoroutineContext collectors = caller.getContext();
        Context outside = coroutine.contextOf(collectors);
        return coroutine.run(
                caller,
                (entry, working) -> collect(
                        making -> suspends ? SuspendAdapter.proceed(call, entry, making) : call.proceed(entry),
                        new Downstream(collector, collectors, outside, entry.getAsyncContext(), coroutine),
                        working),
                (thrown, handling) -> collect(
                        making -> call.recover(thrown, making),
                        new Downstream(collector, collectors, outside, outside, coroutine),
                        handling));
    }

    /** A function that returns null has an empty flow. */
    private static @Nullable Object collect(Step function, Downstream downstream, Continuation<Object> caller)
            throws Throwable {
        return sequence(
                caller,
                function,
                (value, thrown, next) -> valueOrThrow(value, thrown) instanceof Flow<?> flow
                        ? flow.collect(downstream, next)
                        : Unit.INSTANCE);
    }

    /**
     * Hands each value to the collector in the collector's own context, so that its calls do not nest under the flow's
     * entry. What the collector throws, as {@code first()} does to stop, says nothing about the resource.
     */
    private record Downstream(
            FlowCollector<Object> collector,
            CoroutineContext collectors,
            Context ofCollector,
            Context ofEmitter,
            CoroutineCall call)
            implements FlowCollector<Object> {

        @Override
        public @Nullable Object emit(Object value, Continuation<? super Unit> emitter) {
            call.noteEmitted();
            return Continuations.call(
                    emitter,
                    caller -> sequence(caller, emitting -> handOver(value, emitting), (unit, thrown, next) -> {
                        if (thrown != null) {
                            call.abandon();
                        }
                        return valueOrThrow(unit, thrown);
                    }));
        }

        /** The job stays the emitter's, so that a time-out around {@code emit} still stops the collector. */
        private @Nullable Object handOver(Object value, Continuation<Object> emitter) throws Throwable {
            Job job = emitter.getContext().get(Job.Key);
            CoroutineContext coroutine =
                    job == null || job.equals(collectors.get(Job.Key)) ? collectors : collectors.plus(job);
            return switchTo(coroutine, ofCollector, ofEmitter, emitter, next -> collector.emit(value, next));
        }
    }
}
