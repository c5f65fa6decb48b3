package io.sentinel.reactor;

import io.sentinel.Outbound;
import io.sentinel.outbound.Attempt;
import io.sentinel.spring.client.HttpAttempts;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** For adapters: waits and time-outs on the engine's clock. */
public final class Timeouts {

    private Timeouts() {}

    /** Gives a value once the time has passed, on the same kind of thread as {@link Admissions#admit} goes on on. */
    public static Mono<Boolean> after(Outbound outbound, long nanos) {
        return Mono.defer(() -> {
            Scheduler resume = Schedulers.isInNonBlockingThread() ? Schedulers.parallel() : Schedulers.immediate();
            return Mono.fromFuture(outbound.after(nanos)).thenReturn(true).publishOn(resume);
        });
    }

    /**
     * Cancels {@code work} when the time of one of its attempts is up, and fails with what {@code as} makes of that. A
     * load balancer may begin those attempts within the work.
     */
    public static <T> Mono<T> bound(
            Mono<T> work, Outbound outbound, HttpAttempts attempts, Function<TimeoutException, Throwable> as) {
        Mono<Long> expiry = Flux.<Long>create(
                        timeouts -> attempts.onBegin(attempt -> timeouts.next(attempt.timeoutNanos())))
                .switchMap(nanos -> nanos == Attempt.NO_TIMEOUT
                        ? Mono.empty()
                        : after(outbound, nanos).thenReturn(nanos))
                .next();
        AtomicLong expiredNanos = new AtomicLong();
        return work.timeout(
                expiry.doOnNext(expiredNanos::set), Mono.error(() -> as.apply(expired(expiredNanos.get()))));
    }

    static TimeoutException expired(long nanos) {
        return new TimeoutException("No answer within " + TimeUnit.NANOSECONDS.toMillis(nanos) + " ms");
    }
}
