package io.sentinel.spring.client;

import io.sentinel.Entry;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** Ends its call's entry when it is closed, read to its end, or breaks off. It holds none of the body. */
final class GuardedResponse implements ClientHttpResponse, OpenResponse {

    private interface Read<T> {
        T run() throws IOException;
    }

    private final ClientHttpResponse response;
    private final OutgoingCall call;
    private final Entry entry;
    private final HttpOutcomes outcomes;
    private final OpenResponses open;
    private final HttpStatusCode status;
    private final boolean refused;

    private volatile boolean reading;
    private volatile long lastUsedNanos;

    GuardedResponse(
            ClientHttpResponse response, OutgoingCall call, Entry entry, HttpOutcomes outcomes, OpenResponses open)
            throws IOException {
        this.response = response;
        this.call = call;
        this.entry = entry;
        this.outcomes = outcomes;
        this.open = open;
        this.status = response.getStatusCode();
        this.refused = response.getHeaders().getFirst(HttpRefusals.HEADER) != null;
        this.lastUsedNanos = open.now();
    }

    @Override
    public HttpStatusCode getStatusCode() {
        return status;
    }

    @Override
    public String getStatusText() throws IOException {
        return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
        return response.getHeaders();
    }

    @Override
    public InputStream getBody() throws IOException {
        return new Body(watched(response::getBody));
    }

    /** Ends the entry first, so that a read which this cuts short on another thread is no failure. */
    @Override
    public void close() {
        end();
        response.close();
    }

    /** Nobody knows how long an abandoned call took, so it counts only if its status says that it failed. */
    @Override
    public void endIfUnusedSince(long nanos) {
        if (reading || lastUsedNanos - nanos > 0) {
            return;
        }
        if (status.is5xxServerError()) {
            end();
        } else if (open.remove(this)) {
            entry.end(Outcome.IGNORED);
        }
    }

    private void end() {
        if (open.remove(this)) {
            call.answered(outcomes, entry, status.value(), refused, null, null);
        }
    }

    private <T> T watched(Read<T> read) throws IOException {
        reading = true;
        try {
            return read.run();
        } catch (Throwable thrown) {
            if (refused) {
                end();
            } else if (open.remove(this)) {
                call.broke(outcomes, entry, thrown);
            }
            throw thrown;
        } finally {
            lastUsedNanos = open.now();
            reading = false;
        }
    }

    private final class Body extends FilterInputStream {

        Body(InputStream body) {
            super(body);
        }

        @Override
        public int read() throws IOException {
            return endingAtTheEnd(watched(in::read));
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return endingAtTheEnd(watched(() -> in.read(buffer, offset, length)));
        }

        @Override
        public long skip(long count) throws IOException {
            return watched(() -> in.skip(count));
        }

        @Override
        public void close() throws IOException {
            end();
            in.close();
        }

        private int endingAtTheEnd(int read) {
            if (read < 0) {
                end();
            }
            return read;
        }
    }
}
