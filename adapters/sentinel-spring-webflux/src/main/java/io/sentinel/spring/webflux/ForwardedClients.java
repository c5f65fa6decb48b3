package io.sentinel.spring.webflux;

import io.sentinel.spi.ClientAddresses;
import io.sentinel.spring.http.ClientAddressResolver;
import io.sentinel.spring.http.ClientAddressResolver.Hops;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;

/**
 * Keeps each request's forwarded headers for the rules that count by address. Declare it as a bean. Spring removes those
 * headers before there is an exchange, so this reads them as a decorator and hands them to the exchange as a filter.
 */
public final class ForwardedClients implements HttpHandlerDecoratorFactory, WebFilter, Ordered {

    private static final String HOPS = ForwardedClients.class.getName();

    private static final boolean NETTY = ClassUtils.isPresent(
            "reactor.netty.http.server.HttpServerRequest", ForwardedClients.class.getClassLoader());

    private final ClientAddressResolver resolver;

    public ForwardedClients(ClientAddressResolver resolver) {
        this.resolver = resolver;
    }

    /** The key of the exchange's client. */
    static @Nullable String keyOf(ServerWebExchange exchange) {
        String reported = textOf(exchange.getRequest().getRemoteAddress());
        Hops hops = exchange.getAttribute(HOPS);
        if (hops != null) {
            return hops.clientKey(reported);
        }
        return reported == null ? null : ClientAddresses.keyOf(reported);
    }

    private static @Nullable String textOf(@Nullable InetSocketAddress address) {
        if (address == null) {
            return null;
        }
        return address.isUnresolved()
                ? address.getHostString()
                : address.getAddress().getHostAddress();
    }

    @Override
    public HttpHandler apply(HttpHandler handler) {
        if (!resolver.readsHeaders()) {
            return handler;
        }
        return (request, response) -> {
            Hops hops = resolver.hopsOf(peerOf(request), name -> HeaderLines.of(request.getHeaders(), name));
            return handler.handle(request, response).contextWrite(context -> context.put(HOPS, hops));
        };
    }

    private @Nullable String peerOf(ServerHttpRequest request) {
        ServerHttpRequest inner = request;
        while (inner instanceof ServerHttpRequestDecorator decorator) {
            inner = decorator.getDelegate();
        }
        Object own = nativeRequestOf(inner);
        if (NETTY && Netty.made(own)) {
            return Netty.peerOf(own);
        }
        return resolver.isPeerReplacedIn(own) ? null : textOf(inner.getRemoteAddress());
    }

    /** A mock has none, and says so by throwing. */
    private static Object nativeRequestOf(ServerHttpRequest request) {
        try {
            return request instanceof AbstractServerHttpRequest served ? served.getNativeRequest() : request;
        } catch (IllegalStateException mock) {
            return request;
        }
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!resolver.readsHeaders()) {
            return chain.filter(exchange);
        }
        return Mono.deferContextual(subscriber -> {
            subscriber
                    .getOrEmpty(HOPS)
                    .ifPresent(hops -> exchange.getAttributes().put(HOPS, hops));
            return chain.filter(exchange);
        });
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** A class of its own, which an application on another server never loads. */
    private static final class Netty {

        static boolean made(Object request) {
            return request instanceof HttpServerRequest;
        }

        static @Nullable String peerOf(Object request) {
            return ((HttpServerRequest) request).connectionRemoteAddress() instanceof InetSocketAddress peer
                    ? textOf(peer)
                    : null;
        }
    }
}
