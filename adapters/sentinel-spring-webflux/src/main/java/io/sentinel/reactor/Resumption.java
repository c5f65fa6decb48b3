package io.sentinel.reactor;

import io.sentinel.AsyncEntry;
import java.util.function.Consumer;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/**
 * Passes on an admission that has waited, and catches what the work that it starts throws. The thread that ends the
 * wait has nobody to throw it to, and the subscriber would wait for ever.
 */
final class Resumption extends MonoOperator<AsyncEntry, AsyncEntry> {

    private final Consumer<Throwable> crashed;

    Resumption(Mono<AsyncEntry> admission, Consumer<Throwable> crashed) {
        super(admission);
        this.crashed = crashed;
    }

    @Override
    public void subscribe(CoreSubscriber<? super AsyncEntry> actual) {
        source.subscribe(new CoreSubscriber<AsyncEntry>() {
            @Override
            public Context currentContext() {
                return actual.currentContext();
            }

            @Override
            public void onSubscribe(Subscription subscription) {
                actual.onSubscribe(subscription);
            }

            @Override
            public void onNext(AsyncEntry entry) {
                try {
                    actual.onNext(entry);
                } catch (Throwable fatal) {
                    crashed.accept(fatal);
                }
            }

            @Override
            public void onError(Throwable refusal) {
                actual.onError(refusal);
            }

            @Override
            public void onComplete() {
                actual.onComplete();
            }
        });
    }
}
