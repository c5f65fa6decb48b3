package io.sentinel.spring.webflux;

import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;

/**
 * Lets an {@link ExchangeGuard}'s entries last until the response is over. Declare it as a bean. A {@code WebFilter}
 * would not do: an error passes it before the error handlers have chosen the status.
 */
public final class RequestWatcher implements HttpHandlerDecoratorFactory {

    @Override
    public HttpHandler apply(HttpHandler handler) {
        return (request, response) -> {
            Upload upload = Upload.of(request);
            return RequestWatch.around(
                    handler.handle(upload == null ? request : upload.request(), response),
                    new Delivery(request.getMethod(), response),
                    upload);
        };
    }
}
