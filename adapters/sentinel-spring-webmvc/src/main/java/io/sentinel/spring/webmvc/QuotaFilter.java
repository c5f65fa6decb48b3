package io.sentinel.spring.webmvc;

import io.sentinel.spring.http.RequestQuotas;
import jakarta.servlet.DispatcherType;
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
 * Checks the quotas that need no user, and later charges the response's cost and adds its {@code RateLimit} fields.
 * Register it just before Spring Security's filter, for request and async dispatches.
 */
public final class QuotaFilter implements Filter {

    private static final String RESPONSE = QuotaResponse.class.getName();

    private final Supplier<FilterGuard> guard;

    /** Filters are made before the application's beans should be, so the guard is looked up when it is needed. */
    public QuotaFilter(Supplier<FilterGuard> guard) {
        this.guard = SingletonSupplier.of(guard);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            if (request.getDispatcherType() == DispatcherType.REQUEST) {
                begin((HttpServletRequest) request, (HttpServletResponse) response, chain);
            } else {
                chain.doFilter(request, response);
            }
        } finally {
            if (request.getAttribute(RESPONSE) instanceof QuotaResponse unsettled && !request.isAsyncStarted()) {
                unsettled.settle();
            }
        }
    }

    private void begin(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        RequestQuotas quotas = guard.get().begin(request);
        if (quotas == null) {
            chain.doFilter(request, response);
            return;
        }
        QuotaResponse settling = new QuotaResponse(response, quotas);
        request.setAttribute(RESPONSE, settling);
        if (guard.get().admitBeforeAuthentication(quotas, request, settling)) {
            chain.doFilter(request, settling);
        }
    }
}
