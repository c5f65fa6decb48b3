package io.sentinel.reactor;

import io.sentinel.AsyncEntry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;

/**
 * For adapters: makes an entry last as long as one subscription, and makes it the context of the work. The entry ends
 * before the subscriber hears of the end, so a retry or a following call finds the slot free.
 *
 * <p>At most one of {@code succeeded} and {@code failed} is called, and it ends the entry. {@code failed} also gets a
 * JVM error that Reactor throws instead of signalling it. A cancellation ends the entry as neither.
 */
public final class Spans {

    private Spans() {}

    /** {@code succeeded} gets the value, or null if there is none. */
    public static <T> Mono<T> of(
            AsyncEntry entry, Mono<T> work, Consumer<@Nullable T> succeeded, Consumer<Throwable> failed) {
        Mono<T> span = new MonoOperator<T, T>(work) {
            @Override
            public void subscribe(CoreSubscriber<? super T> actual) {
                new SpanSubscriber<T>(actual, entry, true, succeeded, failed).subscribeTo(source);
            }
        };
        return span.contextWrite(context -> ReactorContexts.put(context, entry.getAsyncContext()));
    }

    public static <T> Flux<T> of(AsyncEntry entry, Flux<T> work, Runnable succeeded, Consumer<Throwable> failed) {
        Flux<T> span = new FluxOperator<T, T>(work) {
            @Override
            public void subscribe(CoreSubscriber<? super T> actual) {
                new SpanSubscriber<T>(actual, entry, false, none -> succeeded.run(), failed).subscribeTo(source);
            }
        };
        return span.contextWrite(context -> ReactorContexts.put(context, entry.getAsyncContext()));
    }
}
