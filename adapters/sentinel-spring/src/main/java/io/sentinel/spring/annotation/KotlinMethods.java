package io.sentinel.spring.annotation;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads a compiled Kotlin function as its author wrote it. A suspend function has one more parameter on the JVM, its
 * continuation, whose type argument is the function's result. No class of Kotlin's is used here, so this also loads in
 * an application without it.
 */
final class KotlinMethods {

    static final boolean HAS_COROUTINES = isPresent("kotlinx.coroutines.Job");

    /** With this library, Spring's proxies pass a suspend function's result from advice to advice as a publisher. */
    static final boolean PROXIES_USE_PUBLISHERS = isPresent("kotlinx.coroutines.reactor.MonoKt");

    private KotlinMethods() {}

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, AopUtils.class.getClassLoader());
    }

    static boolean suspends(Method method) {
        return KotlinDetector.isSuspendingFunction(method);
    }

    /** Not its subtypes: a {@code StateFlow} never ends, and cannot be replaced by a plain flow. */
    static boolean isFlow(Class<?> type) {
        return type.getName().equals("kotlinx.coroutines.flow.Flow");
    }

    static boolean isUnit(Class<?> type) {
        return type.getName().equals("kotlin.Unit");
    }

    /** The erased types, without a continuation. */
    static List<Class<?>> parameters(Method method) {
        return List.of(method.getParameterTypes()).subList(0, method.getParameterCount() - (suspends(method) ? 1 : 0));
    }

    /** With the type variables that the bean's class fixes filled in. */
    static Class<?> resultType(Method method, Class<?> beanType) {
        return suspends(method)
                ? ResolvableType.forMethodParameter(method, method.getParameterCount() - 1, beanType)
                        .getGeneric(0)
                        .toClass()
                : ResolvableType.forMethodReturnType(method, beanType).resolve(method.getReturnType());
    }

    /** The compiler adds a suffix to the name of a function that is internal, or that takes or gives a value class. */
    static boolean isNamed(Method method, String name) {
        return method.getName().equals(name)
                || (!method.isSynthetic()
                        && KotlinDetector.isKotlinType(method.getDeclaringClass())
                        && method.getName().split("[-$]", 2)[0].equals(name));
    }

    /** The static method that makes an instance of a value class from its content. Null for any other class. */
    static @Nullable Method boxerOf(Class<?> type) {
        Method boxer = !KotlinDetector.isKotlinType(type)
                ? null
                : Stream.of(type.getDeclaredMethods())
                        .filter(method -> method.getName().equals("box-impl"))
                        .findAny()
                        .orElse(null);
        if (boxer != null) {
            ReflectionUtils.makeAccessible(boxer);
        }
        return boxer;
    }
}
