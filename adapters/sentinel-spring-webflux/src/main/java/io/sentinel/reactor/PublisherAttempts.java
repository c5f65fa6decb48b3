package io.sentinel.reactor;

import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.spring.annotation.MethodAttempts;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Subscribes to an annotated method's publisher in attempts, and cancels one whose time is up. */
final class PublisherAttempts {

    private PublisherAttempts() {}

    /** With no {@code attempts} it is the work itself. */
    static <T> Mono<T> of(@Nullable MethodAttempts attempts, Mono<T> work) {
        if (attempts == null) {
            return work;
        }
        return Mono.defer(() -> {
            long nanos = attempts.begin();
            Mono<T> bounded = nanos == Attempt.NO_TIMEOUT
                    ? work
                    : work.timeout(
                            Timeouts.after(attempts.outbound(), nanos), Mono.error(() -> attempts.expired(nanos)));
            return bounded.doOnSuccess(value -> attempts.succeeded())
                    .doOnCancel(attempts::cancelled)
                    .onErrorResume(error -> pause(attempts, error, true).flatMap(due -> of(attempts, work)));
        });
    }

    /** The time-out is for the whole flux, and one that has emitted a value is not retried. */
    static <T> Flux<T> of(@Nullable MethodAttempts attempts, Flux<T> work) {
        if (attempts == null) {
            return work;
        }
        return Flux.defer(() -> {
            long nanos = attempts.begin();
            AtomicBoolean emitted = new AtomicBoolean();
            AtomicBoolean expired = new AtomicBoolean();
            Flux<T> bounded = nanos == Attempt.NO_TIMEOUT
                    ? work
                    : work.takeUntilOther(
                                    Timeouts.after(attempts.outbound(), nanos).doOnNext(expired::set))
                            .concatWith(Mono.defer(
                                    () -> expired.get() ? Mono.error(attempts.expired(nanos)) : Mono.empty()));
            return bounded.doOnNext(value -> emitted.set(true))
                    .doOnComplete(attempts::succeeded)
                    .doOnCancel(attempts::cancelled)
                    .onErrorResume(
                            error -> pause(attempts, error, !emitted.get()).flatMapMany(due -> of(attempts, work)));
        });
    }

    private static Mono<Boolean> pause(MethodAttempts attempts, Throwable error, boolean repeatable) {
        long delay = attempts.failed(error, repeatable);
        return delay == RemoteCall.NO_RETRY ? Mono.error(error) : Timeouts.after(attempts.outbound(), delay);
    }
}
