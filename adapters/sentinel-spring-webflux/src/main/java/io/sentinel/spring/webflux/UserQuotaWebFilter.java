package io.sentinel.spring.webflux;

import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Checks the quotas that need the user, unless that was done inside Spring Security. It is the last filter, so that it
 * comes after any other that authenticates. Declare it as a bean.
 */
public final class UserQuotaWebFilter implements WebFilter, Ordered {

    private final FilterGuard guard;

    public UserQuotaWebFilter(FilterGuard guard) {
        this.guard = guard;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return guard.afterAuthentication(exchange, () -> chain.filter(exchange));
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
