package io.sentinel.spring.webmvc;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.AbstractHandlerMapping;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Guards the routes of one handler mapping, unless that mapping also has the guard itself among its interceptors. */
final class StandInInterceptor implements AsyncHandlerInterceptor {

    private final SentinelInterceptor guard;
    private final Supplier<Boolean> needed;

    StandInInterceptor(SentinelInterceptor guard, Iterable<HandlerMapping> mappings) {
        this.guard = guard;
        this.needed = SingletonSupplier.of(() -> !isBesideTheGuard(mappings));
    }

    private boolean isBesideTheGuard(Iterable<HandlerMapping> mappings) {
        for (HandlerMapping mapping : mappings) {
            HandlerInterceptor[] adapted =
                    mapping instanceof AbstractHandlerMapping usual ? usual.getAdaptedInterceptors() : null;
            if (adapted != null) {
                List<HandlerInterceptor> interceptors = Arrays.stream(adapted)
                        .map(each -> each instanceof MappedInterceptor mapped ? mapped.getInterceptor() : each)
                        .toList();
                if (interceptors.contains(this)) {
                    return interceptors.contains(guard);
                }
            }
        }
        return false;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws Exception {
        return !needed.get() || guard.preHandle(request, response, handler);
    }

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        afterCompletion(request, response, handler, null);
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception unhandled) {
        if (needed.get()) {
            guard.afterCompletion(request, response, handler, unhandled);
        }
    }
}
