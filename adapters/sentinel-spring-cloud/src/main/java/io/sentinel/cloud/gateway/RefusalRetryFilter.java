package io.sentinel.cloud.gateway;

import io.sentinel.spring.http.HttpRefusals;
import org.springframework.cloud.gateway.filter.factory.RetryGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/**
 * Keeps Gateway's {@code Retry} filter from sending a request again that the backend's Sentinel has refused. That filter
 * goes by the status alone, so the request's attempts are marked as used up. No header is changed.
 */
public final class RefusalRetryFilter implements HttpHeadersFilter {

    /** Past any route's limit, with room for the filter to go on counting. */
    private static final int USED_UP = Integer.MAX_VALUE / 2;

    @Override
    public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
        if (input.getFirst(HttpRefusals.HEADER) != null) {
            exchange.getAttributes().put(RetryGatewayFilterFactory.RETRY_ITERATION_KEY, USED_UP);
        }
        return input;
    }

    @Override
    public boolean supports(Type type) {
        return type == Type.RESPONSE;
    }
}
