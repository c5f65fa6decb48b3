package io.sentinel.spring.annotation;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;

/**
 * A block handler or fallback.
 *
 * @param takesArguments whether its parameters begin with those of the guarded method
 * @param takesThrown whether they end with the exception
 * @param suspends whether it is a suspend function, which has a continuation after them
 */
record Handler(Method method, boolean takesArguments, boolean takesThrown, boolean suspends) {

    @Nullable
    Object invoke(Object bean, @Nullable Object[] arguments, Throwable thrown, @Nullable Object continuation)
            throws Throwable {
        @Nullable Object[] values = new Object[method.getParameterCount()];
        if (takesArguments) {
            System.arraycopy(arguments, 0, values, 0, arguments.length);
        }
        if (takesThrown) {
            values[takesArguments ? arguments.length : 0] = thrown;
        }
        if (suspends) {
            values[values.length - 1] = continuation;
        }
        try {
            return method.invoke(behindProxies(bean), values);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    /** A private method called on a proxy would see the proxy's own empty fields. */
    private Object behindProxies(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target != null && method.getDeclaringClass().isInstance(target) ? behindProxies(target) : bean;
    }
}
