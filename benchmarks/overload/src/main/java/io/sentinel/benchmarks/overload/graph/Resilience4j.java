package io.sentinel.benchmarks.overload.graph;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.sentinel.outbound.AttemptResult;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Resilience4j's released jars on the virtual clock. The client's time-out stands for its time limiter of a second. */
@SuppressWarnings("StaticAssignmentOfThrowable") // One failure serves every simulated call.
final class Resilience4j implements Peer {

    private static final IOException FAILURE = new IOException("The call failed");

    private final CircuitBreakerConfig breakerConfig;
    private final BulkheadConfig bulkheadConfig;
    private final Bulkhead inbound;
    private final Retry retry;
    private final Map<Service, CircuitBreaker> breakers = new EnumMap<>(Service.class);
    private final Map<Service, Bulkhead> bulkheads = new EnumMap<>(Service.class);
    private boolean breaks = true;

    private Resilience4j(
            Replica replica,
            CircuitBreakerConfig.Builder breaker,
            BulkheadConfig bulkhead,
            int inbound,
            RetryConfig retry) {
        InstantSource time = () -> Instant.ofEpochMilli(replica.graph.time.currentTimeMillis());
        Clock clock = time.withZone(ZoneOffset.UTC);
        this.breakerConfig = breaker.clock(clock).build();
        this.bulkheadConfig = bulkhead;
        this.inbound = Bulkhead.of("inbound", limit(inbound));
        this.retry = Retry.of("calls", retry);
    }

    /** A breaker, a bulkhead and a retry for each dependency, as they come. */
    static Resilience4j defaults(Replica replica) {
        return new Resilience4j(
                replica, CircuitBreakerConfig.custom(), BulkheadConfig.ofDefaults(), 0, RetryConfig.ofDefaults());
    }

    static Resilience4j tuned(Replica replica, Tuning tuning) {
        CircuitBreakerConfig.Builder breaker = CircuitBreakerConfig.custom()
                .slidingWindowType(CircuitBreakerConfig.SlidingWindowType.TIME_BASED)
                .slidingWindowSize(1)
                .minimumNumberOfCalls(Tuning.FEWEST_CALLS)
                .waitDurationInOpenState(Duration.ofSeconds(1));
        RetryConfig retry = RetryConfig.custom()
                .maxAttempts(tuning.retries() ? Tuning.ATTEMPTS : 1)
                .waitDuration(Duration.ofMillis(1))
                .build();
        Resilience4j peer = new Resilience4j(
                replica, breaker, limit(tuning.bulkhead()), tuning.callsPerWorker() * replica.workers, retry);
        peer.breaks = tuning.breaker();
        return peer;
    }

    private static BulkheadConfig limit(int calls) {
        return BulkheadConfig.custom()
                .maxConcurrentCalls(calls == 0 ? Integer.MAX_VALUE : calls)
                .build();
    }

    @Override
    public @Nullable Consumer<Boolean> admit() {
        return inbound.tryAcquirePermission() ? succeeded -> inbound.onComplete() : null;
    }

    @Override
    public @Nullable Consumer<Boolean> call(Service service) {
        Bulkhead bulkhead = bulkheads.computeIfAbsent(service, each -> Bulkhead.of(each.id, bulkheadConfig));
        if (!breaks) {
            return bulkhead.tryAcquirePermission() ? succeeded -> bulkhead.onComplete() : null;
        }
        CircuitBreaker breaker = breakers.computeIfAbsent(service, each -> CircuitBreaker.of(each.id, breakerConfig));
        if (!breaker.tryAcquirePermission()) {
            return null;
        }
        if (!bulkhead.tryAcquirePermission()) {
            breaker.releasePermission();
            return null;
        }
        // No call here comes near the minute that the breaker takes for slow, so its time is left out.
        return succeeded -> {
            bulkhead.onComplete();
            if (succeeded) {
                breaker.onSuccess(0, TimeUnit.NANOSECONDS);
            } else {
                breaker.onError(0, TimeUnit.NANOSECONDS, FAILURE);
            }
        };
    }

    @Override
    public ToLongFunction<AttemptResult> retries() {
        Retry.AsyncContext<Object> context = retry.asyncContext();
        return result -> context.onError(FAILURE) * VirtualTime.MILLISECOND;
    }
}
