package io.sentinel.cloud.gateway;

import io.sentinel.Outbound;
import io.sentinel.spring.client.HttpAttempts;
import io.sentinel.spring.http.HttpRefusals;
import org.springframework.cloud.gateway.filter.factory.RetryGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/**
 * Keeps Gateway's {@code Retry} filter from sending a request again that the backend's Sentinel has refused. That filter
 * goes by the status alone, so the request's attempts are marked as used up.
 *
 * <p>It also takes the backend's advice on a retry out of the response. That was meant for the gateway, which gives its
 * own.
 */
public final class RefusalRetryFilter implements HttpHeadersFilter {

    /** Holds the advice, for {@link RouteAttemptFilter}. */
    static final String ADVICE = RefusalRetryFilter.class.getName();

    /** Past any route's limit, with room for the filter to go on counting. */
    private static final int USED_UP = Integer.MAX_VALUE / 2;

    @Override
    public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
        if (input.getFirst(HttpRefusals.HEADER) != null) {
            useUpRetries(exchange);
        }
        String advice = input.getFirst(Outbound.RETRY_HEADER);
        if (advice == null || exchange.getAttribute(HttpAttempts.ATTRIBUTE) == null) {
            return input;
        }
        exchange.getAttributes().put(ADVICE, advice);
        return CallerHeadersFilter.withoutOwn(input);
    }

    static void useUpRetries(ServerWebExchange exchange) {
        exchange.getAttributes().put(RetryGatewayFilterFactory.RETRY_ITERATION_KEY, USED_UP);
    }

    @Override
    public boolean supports(Type type) {
        return type == Type.RESPONSE;
    }
}
