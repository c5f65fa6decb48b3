package io.sentinel.spring.webmvc;

import io.sentinel.spi.CallbackFaults;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Gives a request that is refused in a filter the CORS headers that it would have got further on. Without them a browser
 * shows a script only a network error. An origin that the application does not allow gets the application's 403.
 */
public final class RefusalCors {

    private final Function<HttpServletRequest, List<CorsFilter>> filters;
    private final CallbackFaults faults =
            new CallbackFaults(CorsConfigurationSource.class, "The refusal has no CORS headers");

    /** @param filters gives those that stand for the application's CORS settings, in the order that they apply */
    public RefusalCors(Function<HttpServletRequest, List<CorsFilter>> filters) {
        this.filters = filters;
    }

    /** A filter that applies {@code @CrossOrigin} and the settings of the mapping that has the request's handler. */
    public static CorsFilter filterOf(List<HandlerMapping> mappings) {
        return new CorsFilter(request -> {
            for (HandlerInterceptor interceptor : interceptorsOf(request, mappings)) {
                if (interceptor instanceof CorsConfigurationSource source) {
                    return source.getCorsConfiguration(request);
                }
            }
            return null;
        });
    }

    /** A mapping throws for a method or media type that its route does not take, and no CORS settings apply then. */
    private static List<HandlerInterceptor> interceptorsOf(HttpServletRequest request, List<HandlerMapping> mappings) {
        try {
            for (HandlerMapping mapping : mappings) {
                HandlerExecutionChain chain = mapping.getHandler(request);
                if (chain != null) {
                    return chain.getInterceptorList();
                }
            }
            return List.of();
        } catch (Exception noHandler) {
            return List.of();
        }
    }

    void addTo(HttpServletRequest request, HttpServletResponse response) {
        try {
            if (!CorsUtils.isCorsRequest(request) || isSettled(response)) {
                return;
            }
            // Sources that match by path expect the dispatcher to have done this.
            ServletRequestPathUtils.parseAndCache(request);
            for (Filter filter : filters.apply(request)) {
                if (!isSettled(response)) {
                    filter.doFilter(request, response, (sameRequest, sameResponse) -> {});
                }
            }
        } catch (Exception fault) {
            faults.report(fault);
        }
    }

    private static boolean isSettled(HttpServletResponse response) {
        return response.isCommitted() || response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN);
    }
}
