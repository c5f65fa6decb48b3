package io.sentinel.spring.webmvc;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.support.RequestContextUtils;

/** Finds the pattern that the application declared for a request. */
final class RoutePatterns {

    private RoutePatterns() {}

    /**
     * Null if there is none. A mapping that falls back on its default handler, which is also the one at {@code /*},
     * reports the client's own path as the pattern, and that must not become a name.
     */
    static @Nullable String of(HttpServletRequest request, @Nullable Object handler) {
        Object matched = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
        if (handler == null || matched == null) {
            return null;
        }
        String pattern = matched.toString();
        boolean mayBeThePath = !(handler instanceof HandlerMethod || handler instanceof HandlerFunction)
                && pattern.equals(request.getAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE));
        return !mayBeThePath || pattern.equals("/") || isDeclared(request, pattern) ? pattern : null;
    }

    private static boolean isDeclared(HttpServletRequest request, String pattern) {
        WebApplicationContext application = RequestContextUtils.findWebApplicationContext(request);
        return application != null
                && BeanFactoryUtils.beansOfTypeIncludingAncestors(application, HandlerMapping.class).values().stream()
                        .anyMatch(mapping -> mapping instanceof AbstractUrlHandlerMapping byUrl
                                && byUrl.getHandlerMap().containsKey(pattern));
    }
}
