package io.sentinel.spring.annotation;

import io.sentinel.block.BlockException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the handlers of one guarded method, and says what was wanted when there is none. */
final class HandlerFinder {

    /** The attributes that name a handler, and the parameters that each allows. */
    enum Role {
        BLOCK_HANDLER("blockHandler", true, BlockException.class, List.of(true)),
        FALLBACK("fallback", true, Throwable.class, List.of(false, true)),
        DEFAULT_FALLBACK("defaultFallback", false, Throwable.class, List.of(false, true));

        private final String attribute;
        private final boolean takesArguments;
        private final Class<?> thrownType;

        @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
        private final List<Boolean> takesThrownInOrderOfPreference;

        Role(String attribute, boolean takesArguments, Class<?> thrownType, List<Boolean> takesThrown) {
            this.attribute = attribute;
            this.takesArguments = takesArguments;
            this.thrownType = thrownType;
            this.takesThrownInOrderOfPreference = takesThrown;
        }
    }

    private final Class<?> beanType;
    private final Method guarded;
    private final Consumer<String> faults;

    HandlerFinder(Class<?> beanType, Method guarded, Consumer<String> faults) {
        this.beanType = beanType;
        this.guarded = guarded;
        this.faults = faults;
    }

    /** Null if the name is blank, or after reporting a fault. With a holder, the handler is a static method of it. */
    @Nullable
    Handler find(Role role, String name, Class<?>[] holders) {
        if (name.isBlank()) {
            return null;
        }
        boolean needsStatic = holders.length > 0;
        Class<?> holder = needsStatic ? holders[0] : beanType;
        List<Method> named = methodsNamed(name, holder);
        List<String> wanted = new ArrayList<>();
        for (boolean takesThrown : role.takesThrownInOrderOfPreference) {
            List<Class<?>> parameters = parameters(role, takesThrown, parametersOf(guarded));
            List<Class<?>> erased = parameters(role, takesThrown, KotlinMethods.parameters(guarded));
            for (Method method : named) {
                if ((parametersOf(method).equals(parameters)
                                || KotlinMethods.parameters(method).equals(erased))
                        && canStandIn(method)
                        && (!needsStatic || isStatic(method))) {
                    ReflectionUtils.makeAccessible(method);
                    return new Handler(method, role.takesArguments, takesThrown, KotlinMethods.suspends(method));
                }
            }
            wanted.add(signature(needsStatic, guarded, name, parameters));
        }
        faults.accept("its " + role.attribute + " must be " + String.join(" or ", wanted) + " in " + holder.getName()
                + ", which has "
                + (named.isEmpty()
                        ? "no method of that name"
                        : named.stream().map(this::signature).distinct().collect(Collectors.joining(" and "))));
        return null;
    }

    /** A handler may suspend only where it is called in a coroutine. */
    private boolean canStandIn(Method handler) {
        Class<?> wanted = returnTypeOf(guarded);
        Class<?> given = returnTypeOf(handler);
        boolean inCoroutine = KotlinMethods.suspends(guarded) || KotlinMethods.isFlow(wanted);
        return (inCoroutine || !KotlinMethods.suspends(handler))
                && (ClassUtils.isAssignable(wanted, given) || (KotlinMethods.isUnit(wanted) && given == void.class));
    }

    private static List<Class<?>> parameters(Role role, boolean takesThrown, List<Class<?>> arguments) {
        List<Class<?>> parameters = new ArrayList<>(role.takesArguments ? arguments : List.of());
        if (takesThrown) {
            parameters.add(role.thrownType);
        }
        return parameters;
    }

    /** Those of the class first, then of its superclasses and interfaces. */
    private static List<Method> methodsNamed(String name, Class<?> holder) {
        Stream<Class<?>> classes = Proxy.isProxyClass(holder) ? Stream.empty() : Stream.of(holder);
        return Stream.concat(classes, ClassUtils.getAllInterfacesForClassAsSet(holder).stream())
                .flatMap(type -> Stream.concat(
                        Stream.of(ReflectionUtils.getAllDeclaredMethods(type)), Stream.of(type.getMethods())))
                .filter(method -> KotlinMethods.isNamed(method, name) && !method.isBridge())
                .filter(method -> !Proxy.isProxyClass(method.getDeclaringClass()))
                .toList();
    }

    /** With the type variables that the bean's class fixes filled in. */
    private List<Class<?>> parametersOf(Method method) {
        return IntStream.range(0, KotlinMethods.parameters(method).size())
                .<Class<?>>mapToObj(i ->
                        ResolvableType.forMethodParameter(method, i, beanType).resolve(method.getParameterTypes()[i]))
                .toList();
    }

    private Class<?> returnTypeOf(Method method) {
        return KotlinMethods.resultType(method, beanType);
    }

    private String signature(Method method) {
        return signature(isStatic(method), method, method.getName(), parametersOf(method));
    }

    private String signature(boolean isStatic, Method like, String name, List<Class<?>> parameters) {
        return (isStatic ? "static " : "") + (KotlinMethods.suspends(like) ? "suspend " : "")
                + returnTypeOf(like).getSimpleName() + " " + name + parameterList(parameters);
    }

    static String parameterList(List<Class<?>> parameters) {
        return parameters.stream().map(Class::getSimpleName).collect(Collectors.joining(", ", "(", ")"));
    }

    private static boolean isStatic(Method method) {
        return Modifier.isStatic(method.getModifiers());
    }
}
