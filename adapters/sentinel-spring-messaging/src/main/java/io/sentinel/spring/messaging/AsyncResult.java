package io.sentinel.spring.messaging;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/**
 * The result of a listener whose work goes on in the background: one that returns a {@code CompletableFuture} or a
 * {@code Mono}, or is a suspending function. The container acknowledges its message when the future completes.
 *
 * @param original what the handler returned
 */
record AsyncResult(Object original, CompletableFuture<Object> future) {

    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Mono", AsyncResult.class.getClassLoader());

    /** Returns any other result as it is. A {@code Mono} is subscribed to, as the container would do next. */
    @SuppressWarnings("unchecked") // The value is only passed on.
    static @Nullable Object ifAsync(@Nullable Object result) {
        if (result == null) {
            return null;
        }
        Object value = InvocationResults.valueOf(result);
        if (REACTOR) {
            value = Monos.toFutureIfMono(value);
        }
        return value instanceof CompletableFuture<?> future
                ? new AsyncResult(result, (CompletableFuture<Object>) future)
                : result;
    }

    AsyncResult with(CompletableFuture<Object> other) {
        return new AsyncResult(original, other);
    }

    /** The future, in the form that the listener chose. */
    Object forContainer() {
        boolean wasFuture = InvocationResults.valueOf(original) instanceof CompletableFuture;
        return InvocationResults.withValue(original, wasFuture ? future : Monos.of(future));
    }

    private static final class Monos {

        static @Nullable Object toFutureIfMono(@Nullable Object value) {
            return value instanceof Mono<?> mono ? mono.toFuture() : value;
        }

        static Object of(CompletableFuture<Object> future) {
            return Mono.fromFuture(future);
        }
    }
}
