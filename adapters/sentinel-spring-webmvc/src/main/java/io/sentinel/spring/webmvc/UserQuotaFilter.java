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
 * Checks the quotas that need the user, unless that was done inside Spring Security. Register it as the last filter, so
 * that it comes after any other that authenticates.
 */
public final class UserQuotaFilter implements Filter {

    private final Supplier<FilterGuard> guard;

    /** Filters are made before the application's beans should be, so the guard is looked up when it is needed. */
    public UserQuotaFilter(Supplier<FilterGuard> guard) {
        this.guard = SingletonSupplier.of(guard);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (guard.get().admitAfterAuthentication((HttpServletRequest) request, (HttpServletResponse) response)) {
            chain.doFilter(request, response);
        }
    }
}
