package io.sentinel.spring.webclient;

import io.sentinel.AsyncEntry;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.client.OutgoingCall;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Follows one admitted exchange to the end of its response's body. */
final class ClientExchange {

    private final OutgoingCall call;
    private final AsyncEntry entry;
    private final HttpOutcomes outcomes;
    private final AtomicBoolean bodyTaken = new AtomicBoolean();
    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile boolean refused;

    ClientExchange(OutgoingCall call, AsyncEntry entry, HttpOutcomes outcomes) {
        this.call = call;
        this.entry = entry;
        this.outcomes = outcomes;
    }

    Mono<ClientResponse> follow(Mono<ClientResponse> exchange) {
        Mono<ClientResponse> answer = exchange.map(response ->
                response.mutate().body(body -> followed(body, response)).build());
        return new MonoOperator<ClientResponse, ClientResponse>(answer) {
            @Override
            public void subscribe(CoreSubscriber<? super ClientResponse> actual) {
                new Head(actual).subscribeTo(source);
            }
        }.contextWrite(context -> ReactorContexts.put(context, entry.getAsyncContext()));
    }

    /** {@code WebClient} subscribes once more to make sure that the body is released, which says nothing of the call. */
    private Flux<DataBuffer> followed(Flux<DataBuffer> body, ClientResponse response) {
        return new FluxOperator<>(body) {
            @Override
            public void subscribe(CoreSubscriber<? super DataBuffer> actual) {
                if (bodyTaken.compareAndSet(false, true)) {
                    new Body(actual, response).subscribeTo(source);
                } else {
                    source.subscribe(actual);
                }
            }
        };
    }

    private void ignore() {
        if (ended.compareAndSet(false, true)) {
            entry.end(Outcome.IGNORED);
        }
    }

    private void broke(Throwable error) {
        if (!ended.compareAndSet(false, true)) {
            return;
        }
        if (refused) {
            entry.end(Outcome.IGNORED);
        } else if (error instanceof WebClientResponseException answer
                && answer.getStatusCode().value() >= 300) {
            // A later filter has made an error of the response. One with a good status is a body that broke off.
            boolean refusal = answer.getHeaders().getFirst(HttpRefusals.HEADER) != null;
            call.answered(outcomes, entry, answer.getStatusCode().value(), refusal, error, null);
        } else {
            call.broke(outcomes, entry, error);
        }
    }

    /**
     * Passes the signals of one part of the response on. Reactor throws a JVM error up the stack instead of signalling
     * it, so one that passes through here ends the call too.
     */
    private abstract class Part<T> implements CoreSubscriber<T>, Subscription {

        private final CoreSubscriber<? super T> actual;
        private Subscription upstream = Operators.emptySubscription();

        Part(CoreSubscriber<? super T> actual) {
            this.actual = actual;
        }

        final void subscribeTo(CorePublisher<? extends T> source) {
            try {
                source.subscribe(this);
            } catch (Throwable fatal) {
                broke(fatal);
                throw fatal;
            }
        }

        @Override
        public final Context currentContext() {
            return actual.currentContext();
        }

        @Override
        public final void onSubscribe(Subscription subscription) {
            upstream = subscription;
            actual.onSubscribe(this);
        }

        @Override
        public final void request(long n) {
            try {
                upstream.request(n);
            } catch (Throwable fatal) {
                broke(fatal);
                throw fatal;
            }
        }

        @Override
        public void onNext(T value) {
            try {
                actual.onNext(value);
            } catch (Throwable readersOwn) {
                ignore();
                throw readersOwn;
            }
        }

        @Override
        public final void onError(Throwable error) {
            broke(error);
            actual.onError(error);
        }

        @Override
        public void onComplete() {
            actual.onComplete();
        }

        @Override
        public void cancel() {
            upstream.cancel();
        }
    }

    /** The status and the headers. */
    private final class Head extends Part<ClientResponse> {

        private boolean answered;

        Head(CoreSubscriber<? super ClientResponse> actual) {
            super(actual);
        }

        @Override
        public void onNext(ClientResponse response) {
            answered = true;
            refused = !response.headers().header(HttpRefusals.HEADER).isEmpty();
            super.onNext(response);
        }

        @Override
        public void onComplete() {
            if (!answered) {
                ignore();
            }
            super.onComplete();
        }

        @Override
        public void cancel() {
            if (!bodyTaken.get()) {
                ignore();
            }
            super.cancel();
        }
    }

    private final class Body extends Part<DataBuffer> {

        private final ClientResponse response;
        private volatile @Nullable Thread delivering;

        Body(CoreSubscriber<? super DataBuffer> actual, ClientResponse response) {
            super(actual);
            this.response = response;
        }

        @Override
        public void onNext(DataBuffer buffer) {
            delivering = Thread.currentThread();
            try {
                super.onNext(buffer);
            } finally {
                delivering = null;
            }
        }

        /**
         * A reader that stops in answer to data has had what it came for, as {@code bodyToMono(Void.class)} and
         * {@code take} have. One that stops at any other time has given up.
         */
        @Override
        public void cancel() {
            if (Thread.currentThread().equals(delivering)) {
                answered();
            } else {
                ignore();
            }
            super.cancel();
        }

        @Override
        public void onComplete() {
            answered();
            super.onComplete();
        }

        private void answered() {
            if (ended.compareAndSet(false, true)) {
                call.answered(outcomes, entry, response.statusCode().value(), refused, null, null);
            }
        }
    }
}
