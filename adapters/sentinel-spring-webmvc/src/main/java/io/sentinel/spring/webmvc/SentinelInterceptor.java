package io.sentinel.spring.webmvc;

import io.sentinel.block.BlockException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.MappedInterceptor;

/**
 * Admits or refuses a request once its route is known. Where no {@link SentinelFilter} runs, as in a MockMvc without
 * filters, it also ends the entry.
 */
public final class SentinelInterceptor implements AsyncHandlerInterceptor {

    private final Supplier<RouteGuard> guard;
    private final Supplier<RefusalResponder> responder;

    /** Both are looked up at the first request, so that the application's callbacks may depend on MVC's own beans. */
    public SentinelInterceptor(Supplier<RouteGuard> guard, Supplier<RefusalResponder> responder) {
        this.guard = SingletonSupplier.of(guard);
        this.responder = SingletonSupplier.of(responder);
    }

    /**
     * For an application that registers this interceptor through a {@code WebMvcConfigurer}, which reaches only MVC's own
     * handler mappings. Declare the result as a prototype bean. Every mapping then gets one, and it guards those that
     * this interceptor is not in, such as WebSocket's.
     *
     * @param mappings read at the first request
     */
    public MappedInterceptor standIn(Iterable<HandlerMapping> mappings) {
        return new MappedInterceptor(null, new StandInInterceptor(this, mappings));
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws Exception {
        Exchange exchange = Exchange.enter(handler, request, response);
        exchange.reachHandler();
        boolean admitted = false;
        try {
            guard.get().admit(exchange, request, handler);
            exchange.adviseThrough(guard.get().outbound());
            admitted = true;
        } catch (BlockException refusal) {
            guard.get().outbound().replyToRefusal(refusal, response::setHeader);
            responder.get().respond(request, response, refusal);
        } finally {
            if (!admitted) {
                exchange.leave(handler, request, null);
            }
        }
        return admitted;
    }

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        afterCompletion(request, response, handler, null);
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception unhandled) {
        Exchange exchange = Exchange.find(request);
        if (exchange != null) {
            exchange.leave(handler, request, unhandled);
        }
    }
}
