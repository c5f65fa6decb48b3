package io.sentinel.cloud.feign;

import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.cloud.openfeign.FallbackFactory;
import org.springframework.cloud.openfeign.FeignClientFactory;
import org.springframework.cloud.openfeign.FeignClientFactoryBean;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Finds a client's fallback among the beans of that client's own context. */
final class Fallbacks {

    private Fallbacks() {}

    /** Null if the client has none. A {@code fallback} beats a {@code fallbackFactory}, and both beat the default. */
    static @Nullable Fallback of(FeignClientFactoryBean client, FeignClientFactory contexts) {
        if (isSet(client.getFallback())) {
            Object fallback = bean(client, contexts, "fallback", client.getFallback(), client.getType());
            return through(cause -> fallback);
        }
        if (isSet(client.getFallbackFactory())) {
            return through((FallbackFactory<?>)
                    bean(client, contexts, "fallbackFactory", client.getFallbackFactory(), FallbackFactory.class));
        }
        return defaultOf(client, contexts);
    }

    /** Null if the client declares a fallback of its own, or there is no {@link DefaultFeignFallback} bean. */
    static @Nullable Fallback defaultOf(FeignClientFactoryBean client, FeignClientFactory contexts) {
        if (isSet(client.getFallback()) || isSet(client.getFallbackFactory())) {
            return null;
        }
        DefaultFeignFallback fallback =
                contexts.getProvider(idOf(client), DefaultFeignFallback.class).getIfAvailable();
        if (fallback == null) {
            return null;
        }
        return (method, args, thrown) -> {
            Object answer = fallback.answer(method, args, withoutBreakerWrapper(thrown));
            if (answer == null || !ClassUtils.isAssignableValue(method.getReturnType(), answer)) {
                throw thrown;
            }
            return answer;
        };
    }

    /** The name of the client's own context. */
    static String idOf(FeignClientFactoryBean client) {
        return StringUtils.hasText(client.getContextId()) ? client.getContextId() : client.getName();
    }

    private static Exception withoutBreakerWrapper(Exception thrown) {
        return thrown instanceof NoFallbackAvailableException && thrown.getCause() instanceof Exception cause
                ? cause
                : thrown;
    }

    private static Fallback through(FallbackFactory<?> factory) {
        return (method, args, cause) -> {
            Object fallback = factory.create(cause);
            if (fallback == null) {
                throw cause;
            }
            ReflectionUtils.makeAccessible(method);
            try {
                return method.invoke(fallback, args);
            } catch (InvocationTargetException thrown) {
                throw thrown.getTargetException();
            }
        };
    }

    private static boolean isSet(@Nullable Class<?> declared) {
        return declared != null && declared != void.class;
    }

    private static Object bean(
            FeignClientFactoryBean client,
            FeignClientFactory contexts,
            String attribute,
            Class<?> declared,
            Class<?> wanted) {
        String id = idOf(client);
        String subject = "The " + attribute + " of the Feign client '" + id + "', " + declared.getName();
        if (!wanted.isAssignableFrom(declared)) {
            throw new IllegalStateException(subject + ", must implement " + wanted.getName());
        }
        Object bean = contexts.getInstance(id, declared);
        if (bean == null) {
            throw new IllegalStateException(subject + ", is not a bean; declare exactly one of that type");
        }
        return bean;
    }
}
