package io.sentinel.spring.webflux;

import io.sentinel.Scope;
import io.sentinel.reactor.ReactorContexts;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.util.context.Context;

/**
 * A request with a body, which remembers whether that broke off. The error alone does not tell the client's connection
 * from a backend's, and counted as a failure it would let any client open a route's breaker.
 */
final class Upload extends ServerHttpRequestDecorator {

    private final HttpHeaders headers = new HttpHeaders();
    private volatile boolean brokeOff;

    private Upload(ServerHttpRequest request) {
        super(request);
        request.getHeaders().forEach((name, values) -> {
            if (headers.getFirst(name) == null) {
                headers.put(name, values);
            }
        });
    }

    /** Null if the request has no body. */
    static @Nullable Upload of(ServerHttpRequest request) {
        String length = request.getHeaders().getFirst(HttpHeaders.CONTENT_LENGTH);
        boolean hasBody = length == null
                ? request.getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING) != null
                : !length.equals("0");
        return hasBody ? new Upload(request) : null;
    }

    /** The request to handle. It is no decorator, because an exchange shares its attributes only with a plain one. */
    ServerHttpRequest request() {
        return mutate().build();
    }

    /** Spring's copy of Netty's own headers would have the values of a name once for each way in which it is spelled. */
    @Override
    public HttpHeaders getHeaders() {
        return headers;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return new FluxOperator<DataBuffer, DataBuffer>(super.getBody().hide()) {
            @Override
            public void subscribe(CoreSubscriber<? super DataBuffer> actual) {
                source.subscribe(new Reader(actual));
            }
        };
    }

    boolean brokeOff() {
        return brokeOff;
    }

    /**
     * A handler that waits for the body runs inside these signals. So they have the request's context on the thread, for
     * its plain calls, and an error that Reactor throws passes here.
     */
    private final class Reader implements CoreSubscriber<DataBuffer> {

        private final CoreSubscriber<? super DataBuffer> actual;

        Reader(CoreSubscriber<? super DataBuffer> actual) {
            this.actual = actual;
        }

        @Override
        public Context currentContext() {
            return actual.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            actual.onSubscribe(subscription);
        }

        @Override
        public void onNext(DataBuffer bytes) {
            deliver(() -> actual.onNext(bytes));
        }

        @Override
        public void onError(Throwable error) {
            // Reading the body twice is the application's own fault.
            if (!(error instanceof IllegalStateException)) {
                brokeOff = true;
            }
            deliver(() -> actual.onError(error));
        }

        @Override
        public void onComplete() {
            deliver(actual::onComplete);
        }

        private void deliver(Runnable signal) {
            io.sentinel.Context admitted = ReactorContexts.get(currentContext());
            try (Scope scope = admitted == null ? null : admitted.open()) {
                signal.run();
            } catch (Throwable fatal) {
                RequestWatch<?> watch = RequestWatch.find(currentContext());
                if (watch != null) {
                    watch.crash(fatal);
                }
                throw fatal;
            }
        }
    }
}
