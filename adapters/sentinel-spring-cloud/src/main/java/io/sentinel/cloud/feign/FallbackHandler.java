package io.sentinel.cloud.feign;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Hands a call that was refused or failed to the client's fallback. */
final class FallbackHandler implements InvocationHandler {

    private static final Object[] NO_ARGUMENTS = {};

    private final InvocationHandler handler;
    private final Fallback fallback;
    private final Set<Method> requests;

    /** Only {@code requests} fall back, which leaves out default methods and those of {@code Object}. */
    FallbackHandler(InvocationHandler handler, Fallback fallback, Set<Method> requests) {
        this.handler = handler;
        this.fallback = fallback;
        this.requests = Set.copyOf(requests);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
        if (ReflectionUtils.isEqualsMethod(method)) {
            return isEqualTo(args[0]);
        }
        try {
            return handler.invoke(proxy, method, args);
        } catch (Exception cause) {
            if (!requests.contains(method)) {
                throw cause;
            }
            return fallback.answer(method, args == null ? NO_ARGUMENTS : args, cause);
        }
    }

    /** Feign compares the handlers of two clients, and would not know its own behind this one. */
    private boolean isEqualTo(@Nullable Object client) {
        return client != null
                && Proxy.isProxyClass(client.getClass())
                && Proxy.getInvocationHandler(client) instanceof FallbackHandler other
                && handler.equals(other.handler);
    }
}
