package io.sentinel.spring.webmvc;

import io.sentinel.spring.http.HttpFailureJudge;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.function.EntityResponse;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/**
 * Keeps the object that each response is written from, for a {@link HttpFailureJudge} to see. On autopilot,
 * it also lets a failed response tell its caller not to retry.
 */
@ControllerAdvice
public final class ResponseBodyObserver implements ResponseBodyAdvice<Object>, SmartInitializingSingleton {

    private final Iterable<RouterFunctionMapping> mappings;

    /** {@code mappings} is read once all beans are made. */
    public ResponseBodyObserver(Iterable<RouterFunctionMapping> mappings) {
        this.mappings = mappings;
    }

    @Override
    public boolean supports(MethodParameter returnType, Class<? extends HttpMessageConverter<?>> converterType) {
        return true;
    }

    @Override
    public @Nullable Object beforeBodyWrite(
            @Nullable Object body,
            MethodParameter returnType,
            MediaType contentType,
            Class<? extends HttpMessageConverter<?>> converterType,
            ServerHttpRequest request,
            ServerHttpResponse response) {
        if (request instanceof ServletServerHttpRequest servlet) {
            note(servlet.getServletRequest(), body);
        }
        return body;
    }

    /** Functional routes write their bodies without asking any advice, so they get a filter. */
    @Override
    public void afterSingletonsInstantiated() {
        for (RouterFunctionMapping mapping : mappings) {
            RouterFunction<?> routes = mapping.getRouterFunction();
            if (routes != null) {
                mapping.setRouterFunction(observed(routes));
            }
        }
    }

    private static <T extends ServerResponse> RouterFunction<T> observed(RouterFunction<T> routes) {
        return routes.filter((request, next) -> {
            T response = next.handle(request);
            if (response instanceof EntityResponse<?> withBody) {
                note(request.servletRequest(), withBody.entity());
            }
            Exchange exchange = Exchange.find(request.servletRequest());
            if (exchange != null && response != null) {
                exchange.adviseIfFailed(response.statusCode().value());
            }
            return response;
        });
    }

    private static void note(HttpServletRequest request, @Nullable Object body) {
        Exchange exchange = Exchange.find(request);
        if (exchange != null) {
            exchange.noteBody(body);
        }
    }
}
