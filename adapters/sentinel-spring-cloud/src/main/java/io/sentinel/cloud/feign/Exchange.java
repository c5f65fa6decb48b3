package io.sentinel.cloud.feign;

import feign.Client;
import feign.Request;
import feign.Response;
import io.sentinel.Context;
import io.sentinel.spring.http.HttpRefusals;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the server last said in the call that this thread is making. It is read off the wire, because neither what an
 * error decoder throws nor what a method returns need tell the status.
 */
final class Exchange {

    private static final ThreadLocal<@Nullable Exchange> CURRENT = new ThreadLocal<>();

    /** The call within which this one is made, by a request interceptor for instance. */
    private final @Nullable Exchange outer = CURRENT.get();

    private int status;
    private boolean refused;

    private Exchange() {}

    static Exchange begin() {
        Exchange exchange = new Exchange();
        CURRENT.set(exchange);
        return exchange;
    }

    /** Every attempt of every guarded call is sent through here, within its entry's context. */
    static Client observing(Client client) {
        return (request, options) -> {
            Exchange exchange = CURRENT.get();
            if (exchange == null) {
                return client.execute(request, options);
            }
            exchange.status = 0;
            Response response = client.execute(withContext(request), options);
            exchange.status = response.status();
            exchange.refused = response.headers().containsKey(HttpRefusals.HEADER);
            return response;
        };
    }

    private static Request withContext(Request request) {
        return Requests.withHeaders(request, Objects.requireNonNullElse(Context.current(), Context.none())::propagate);
    }

    /** Zero if the last attempt got no response. */
    int status() {
        return status;
    }

    boolean refused() {
        return refused;
    }

    void end() {
        if (outer == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(outer);
        }
    }
}
