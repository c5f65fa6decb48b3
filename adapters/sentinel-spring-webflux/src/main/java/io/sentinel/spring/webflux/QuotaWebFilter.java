package io.sentinel.spring.webflux;

import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Checks the quotas that need no user, just before Spring Security. It also charges the response's cost and adds its
 * {@code RateLimit} fields. Declare it as a bean.
 */
public final class QuotaWebFilter implements WebFilter, Ordered {

    /** Spring Security's filter has the fixed order -100. */
    private static final int ORDER = -101;

    private final FilterGuard guard;

    public QuotaWebFilter(FilterGuard guard) {
        this.guard = guard;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return guard.beforeAuthentication(exchange, () -> chain.filter(exchange));
    }

    @Override
    public int getOrder() {
        return ORDER;
    }
}
