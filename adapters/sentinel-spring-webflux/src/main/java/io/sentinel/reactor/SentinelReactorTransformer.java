package io.sentinel.reactor;

import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spi.Outcome;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Makes each subscription to a {@code Mono} or {@code Flux} a guarded call. Immutable, and so reusable.
 *
 * <pre>{@code
 * prices.find(id).transform(new SentinelReactorTransformer<>("prices"))
 * }</pre>
 *
 * <p>The call is decided before the source is subscribed to, and a refusal is a {@link BlockException} signal. It never
 * blocks. The entry ends at a {@code Mono}'s value, at completion or at an error; a cancellation is neither success nor
 * failure.
 *
 * @param <T> the values
 */
public final class SentinelReactorTransformer<T> implements Function<Publisher<T>, Publisher<T>> {

    private static final CallbackFaults FAULTS = new CallbackFaults(Judge.class, "Only an error is a failure");

    private final Supplier<Sentinel> engine;
    private final Function<ContextView, EntryRequest> requests;
    private final Judge<? super T> judge;

    /** An outbound call on the engine that is {@linkplain Sentinel#current() current} at each subscription. */
    public SentinelReactorTransformer(String resourceName) {
        this(new EntryConfig(resourceName));
    }

    /** A call on the engine that is {@linkplain Sentinel#current() current} at each subscription. */
    public SentinelReactorTransformer(EntryConfig config) {
        this(Sentinel::current, config::requestOf, (value, error) -> Outcome.of(error));
    }

    private SentinelReactorTransformer(
            Supplier<Sentinel> engine, Function<ContextView, EntryRequest> requests, Judge<? super T> judge) {
        this.engine = engine;
        this.requests = requests;
        this.judge = judge;
    }

    /**
     * A call on the given engine.
     *
     * @param request makes a new request for each subscription. The subscriber's context, if it carries one, takes the
     *     place of the request's.
     */
    public static <T> SentinelReactorTransformer<T> of(Sentinel sentinel, Supplier<EntryRequest> request) {
        return new SentinelReactorTransformer<>(
                () -> sentinel,
                subscriber -> ReactorContexts.inherit(subscriber, request.get()),
                (value, error) -> Outcome.of(error));
    }

    /** The same call, with {@code judge} in the place of {@link Outcome#of}. The signals pass on unchanged. */
    public SentinelReactorTransformer<T> judgedBy(Judge<? super T> judge) {
        return new SentinelReactorTransformer<>(engine, requests, judge);
    }

    /** Gives a {@code Mono} for a {@code Mono}, and a {@code Flux} for any other publisher. */
    @Override
    public Publisher<T> apply(Publisher<T> source) {
        if (source instanceof Mono<T> mono) {
            return Mono.deferContextual(subscriber -> Admissions.mono(
                    admit(subscriber),
                    admission -> admission.flatMap(entry -> Spans.of(
                            entry, mono, value -> end(entry, value, null), error -> end(entry, null, error)))));
        }
        Flux<T> flux = Flux.from(source);
        return Flux.deferContextual(subscriber -> Admissions.flux(
                admit(subscriber),
                admission -> admission.flatMapMany(entry ->
                        Spans.of(entry, flux, () -> end(entry, null, null), error -> end(entry, null, error)))));
    }

    private Mono<AsyncEntry> admit(ContextView subscriber) {
        return Admissions.admit(engine.get(), requests.apply(subscriber));
    }

    private void end(Entry entry, @Nullable T value, @Nullable Throwable error) {
        Outcome outcome;
        try {
            outcome = Objects.requireNonNull(judge.judge(value, error), "The judge returned null");
        } catch (Throwable fault) {
            FAULTS.report(fault);
            outcome = Outcome.of(error);
        }
        if (outcome == Outcome.FAILURE) {
            entry.setError(error);
        }
        entry.end(outcome);
    }

    /**
     * Decides how a subscription that was not cancelled counts.
     *
     * @param <T> the values
     */
    @FunctionalInterface
    public interface Judge<T> {

        /** {@code value} is a {@code Mono}'s. Both are null when a {@code Flux} or an empty {@code Mono} completes. */
        Outcome judge(@Nullable T value, @Nullable Throwable error);
    }
}
