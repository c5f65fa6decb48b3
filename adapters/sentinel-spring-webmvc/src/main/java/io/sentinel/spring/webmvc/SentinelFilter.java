package io.sentinel.spring.webmvc;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * Ends each request's entry with its final status, and leaves the thread as it found it. Register it for request, async
 * and error dispatches, outside the filters that turn exceptions into statuses, as Spring Security's does.
 */
public final class SentinelFilter implements Filter {

    private final Supplier<RefusalResponder> responder;

    /** Filters are made before the application's beans should be, so the responder is looked up when it is needed. */
    public SentinelFilter(Supplier<RefusalResponder> responder) {
        this.responder = SingletonSupplier.of(responder);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        filter((HttpServletRequest) request, (HttpServletResponse) response, chain);
    }

    private void filter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Exchange exchange = Exchange.enter(chain, request, response);
        Throwable unhandled = null;
        try {
            chain.doFilter(request, response);
        } catch (Throwable thrown) {
            unhandled = thrown;
            if (!responder.get().respondAtLast(request, response, thrown)) {
                throw thrown;
            }
            if (request.isAsyncStarted()) {
                finish(response);
            }
        } finally {
            exchange.leave(chain, request, unhandled);
        }
    }

    /** Async work that has begun still gets its dispatch, which must not change the refusal's status or add to it. */
    private static void finish(HttpServletResponse response) throws IOException {
        try {
            response.getOutputStream().close();
        } catch (IllegalStateException writerInUse) {
            response.getWriter().close();
        }
    }
}
