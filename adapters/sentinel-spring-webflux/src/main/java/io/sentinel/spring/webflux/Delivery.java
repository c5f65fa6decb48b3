package io.sentinel.spring.webflux;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.Disposable;

/**
 * How far a response has got, read from the response itself. It is never decorated, because frameworks test its type:
 * Gateway sets a status such as 444 only on the server's own response.
 */
record Delivery(HttpMethod method, ServerHttpResponse response) {

    int status() {
        HttpStatusCode sent = response.getStatusCode();
        return sent == null ? 200 : sent.value();
    }

    /** Whether the response has begun and has told the client where it ends, as a stream does not. */
    boolean isSized() {
        return response.isCommitted()
                && (response.getHeaders().getFirst(HttpHeaders.CONTENT_LENGTH) != null
                        || method.equals(HttpMethod.HEAD)
                        || status() == 204
                        || status() == 304);
    }

    /**
     * Reactor Netty may complete a stream whose client has left. It writes the last chunk only after this completion, so
     * a connection that is closed by then was not closed by the server.
     */
    boolean isStreamCutOff() {
        if (response.getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING) == null) {
            return false;
        }
        Disposable connection = connection();
        return connection != null && connection.isDisposed();
    }

    /** False also where the server cannot tell, as only Reactor Netty can. */
    boolean isClientKnownToBeThere() {
        Disposable connection = connection();
        return connection != null && !connection.isDisposed();
    }

    private @Nullable Disposable connection() {
        try {
            Object server = ServerHttpResponseDecorator.getNativeResponse(response);
            return server instanceof Disposable connection ? connection : null;
        } catch (IllegalArgumentException | IllegalStateException noServerBehindIt) {
            return null;
        }
    }
}
