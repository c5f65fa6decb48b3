package io.sentinel.spring.webmvc;

import io.sentinel.block.BlockException;
import io.sentinel.spring.http.HttpRefusals;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;

/**
 * Sees every exception before the application's handlers do. It notes it for the request's verdict, answers refusals
 * from deeper in the application, and charges the requests that no route took.
 */
public final class SentinelExceptionResolver implements HandlerExceptionResolver, Ordered {

    private final RouteGuard guard;
    private final RefusalResponder responder;
    private final Supplier<HandlerExceptionResolverComposite> others;
    private final Supplier<List<RefusalHandlerMethods>> refusalHandlers;

    /** {@code resolvers} gives the application's resolvers in order, this one among them, once all are made. */
    public SentinelExceptionResolver(
            RouteGuard guard, RefusalResponder responder, Supplier<Stream<HandlerExceptionResolver>> resolvers) {
        this.guard = guard;
        this.responder = responder;
        this.others = SingletonSupplier.of(() -> {
            HandlerExceptionResolverComposite all = new HandlerExceptionResolverComposite();
            all.setExceptionResolvers(resolvers
                    .get()
                    .filter(resolver -> !(resolver instanceof SentinelExceptionResolver))
                    .toList());
            return all;
        });
        this.refusalHandlers = SingletonSupplier.of(
                () -> RefusalHandlerMethods.within(others.get()).toList());
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (RefusalResponder.hasBeenOffered(request)) {
            return null;
        }
        Exchange exchange = Exchange.find(request);
        if (exchange != null) {
            exchange.note(Mishap.thrown(thrown, response.isCommitted()));
            exchange.advise();
            if (handler == null) {
                try {
                    guard.admit(exchange, request, null);
                } catch (BlockException refusal) {
                    return respond(request, response, null, refusal);
                }
            }
        }
        BlockException refusal = HttpRefusals.unansweredIn(thrown);
        if (refusal == null) {
            return null;
        }
        for (RefusalHandlerMethods methods : refusalHandlers.get()) {
            ModelAndView answer = methods.resolveException(request, response, handler, refusal);
            if (answer != null) {
                return answer;
            }
        }
        return response.isCommitted() ? null : respond(request, response, handler, refusal);
    }

    /** Answers a refusal, and gives what the application's handler throws to its exception handlers. */
    @Nullable
    ModelAndView respond(
            HttpServletRequest request,
            HttpServletResponse response,
            @Nullable Object handler,
            BlockException refusal) {
        try {
            responder.respond(request, response, refusal);
            return new ModelAndView();
        } catch (Exception handedOn) {
            ModelAndView answer = others.get().resolveException(request, response, handler, handedOn);
            try {
                return answer == null && responder.respondAtLast(request, response, handedOn)
                        ? new ModelAndView()
                        : answer;
            } catch (IOException clientGone) {
                return new ModelAndView();
            }
        }
    }
}
