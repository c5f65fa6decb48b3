package io.sentinel.cloud.gateway;

import io.sentinel.Outbound;
import io.sentinel.Sentinel;
import java.util.Map;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/**
 * On autopilot, tells the backend the request's deadline, priority and tenant as the gateway knows them, in place of
 * whatever the client sent. Gateway applies it after all of a route's filters.
 */
public final class CallerHeadersFilter implements HttpHeadersFilter {

    private final Outbound outbound;

    public CallerHeadersFilter(Sentinel sentinel) {
        this.outbound = sentinel.outbound();
    }

    @Override
    public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
        if (!outbound.settings().anyEnabled()) {
            return input;
        }
        HttpHeaders output = withoutOwn(input);
        exchange.getAttributeOrDefault(RouteAttemptFilter.HEADERS, Map.<String, String>of())
                .forEach(output::set);
        return output;
    }

    static HttpHeaders withoutOwn(HttpHeaders input) {
        HttpHeaders output = new HttpHeaders();
        input.forEach((name, values) -> {
            if (!Outbound.isOwnHeader(name)) {
                output.put(name, values);
            }
        });
        return output;
    }
}
