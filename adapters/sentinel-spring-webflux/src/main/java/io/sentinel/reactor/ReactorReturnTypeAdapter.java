package io.sentinel.reactor;

import io.sentinel.AsyncEntry;
import io.sentinel.spring.annotation.GuardedCall;
import io.sentinel.spring.annotation.ReturnTypeAdapter;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Guards annotated methods that return a {@code Mono} or a {@code Flux}. Each subscription is one call,
 * and runs the method once it is admitted. Declare both as beans.
 */
public enum ReactorReturnTypeAdapter implements ReturnTypeAdapter {
    MONO,
    /** Also for methods that are declared to return a {@code Publisher}. */
    FLUX;

    @Override
    public boolean supports(Class<?> returnType) {
        return this == MONO ? returnType == Mono.class : returnType == Flux.class || returnType == Publisher.class;
    }

    @Override
    public Publisher<?> guard(GuardedCall call) {
        return this == MONO ? mono(call) : flux(call);
    }

    private static Mono<Object> mono(GuardedCall call) {
        return Mono.deferContextual(subscriber -> Admissions.mono(
                admit(call, subscriber),
                admission -> admission
                        .flatMap(entry -> Spans.of(
                                entry,
                                PublisherAttempts.of(
                                        call.attempts(entry),
                                        Mono.defer(() -> Mono.from(resultOf(() -> call.proceed(entry))))),
                                value -> entry.exit(),
                                error -> call.fail(entry, error)))
                        .onErrorResume(error -> Mono.from(resultOf(() -> call.recover(error))))));
    }

    private static Flux<Object> flux(GuardedCall call) {
        return Flux.deferContextual(subscriber -> Admissions.flux(
                admit(call, subscriber),
                admission -> admission
                        .flatMapMany(entry -> Spans.of(
                                entry,
                                PublisherAttempts.of(
                                        call.attempts(entry), Flux.defer(() -> resultOf(() -> call.proceed(entry)))),
                                entry::exit,
                                error -> call.fail(entry, error)))
                        .onErrorResume(error -> resultOf(() -> call.recover(error)))));
    }

    private static Mono<AsyncEntry> admit(GuardedCall call, ContextView subscriber) {
        return Admissions.admit(call.sentinel(), ReactorContexts.inherit(subscriber, call.request()));
    }

    /** A method that throws has a failed publisher, and one that returns null has an empty one. */
    @SuppressWarnings("unchecked") // The values are only handed on, to a caller who expects the method's own type.
    private static Publisher<Object> resultOf(Invocation invocation) {
        try {
            Object result = invocation.run();
            return result == null ? Mono.empty() : (Publisher<Object>) result;
        } catch (Throwable thrown) {
            return Mono.error(thrown);
        }
    }

    private interface Invocation {
        @Nullable
        Object run() throws Throwable;
    }
}
