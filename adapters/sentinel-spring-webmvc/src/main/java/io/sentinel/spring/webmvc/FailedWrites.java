package io.sentinel.spring.webmvc;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.StandardServletAsyncWebRequest;

/**
 * Ends the entry of a stream when a write to its client fails. Jetty tells only the thread that writes, so if
 * the sender swallows the exception, nothing else ever hears that the client has gone.
 *
 * <p>It listens beneath the wrapper that Spring MVC puts around the response of every handler, so the application keeps
 * the very objects that it would have had.
 */
record FailedWrites(Exchange exchange) implements DeferredResultProcessingInterceptor {

    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, DeferredResult<T> result) {
        if (request.getNativeResponse() instanceof HttpServletResponseWrapper springs
                && springs.getClass().getNestHost() == StandardServletAsyncWebRequest.class) {
            springs.setResponse(new Response((HttpServletResponse) springs.getResponse(), this));
        }
    }

    private void attempt(Write write) throws IOException {
        try {
            exchange.noteWriting(true);
            write.run();
            exchange.noteWriting(false);
        } catch (IOException lost) {
            exchange.lose(lost);
            throw lost;
        }
    }

    private interface Write {
        void run() throws IOException;
    }

    private static final class Response extends HttpServletResponseWrapper {

        private final FailedWrites writes;

        Response(HttpServletResponse response, FailedWrites writes) {
            super(response);
            this.writes = writes;
        }

        @Override
        public ServletOutputStream getOutputStream() throws IOException {
            return new Output(super.getOutputStream(), writes);
        }

        @Override
        public void flushBuffer() throws IOException {
            writes.attempt(super::flushBuffer);
        }
    }

    private static final class Output extends ServletOutputStream {

        private final ServletOutputStream target;
        private final FailedWrites writes;

        Output(ServletOutputStream target, FailedWrites writes) {
            this.target = target;
            this.writes = writes;
        }

        @Override
        public void write(int value) throws IOException {
            writes.attempt(() -> target.write(value));
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            writes.attempt(() -> target.write(bytes, offset, length));
        }

        @Override
        public void flush() throws IOException {
            writes.attempt(target::flush);
        }

        @Override
        public void close() throws IOException {
            target.close();
        }

        @Override
        public boolean isReady() {
            return target.isReady();
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            target.setWriteListener(listener);
        }
    }
}
