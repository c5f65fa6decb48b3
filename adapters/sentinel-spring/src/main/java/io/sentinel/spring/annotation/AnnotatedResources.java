package io.sentinel.spring.annotation;

import io.sentinel.annotation.SentinelResource;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** The resources of {@link SentinelResource} methods. It looks once, when it is first asked, and creates no bean. */
public final class AnnotatedResources {

    private final SingletonSupplier<List<String>> names;

    public AnnotatedResources(ConfigurableListableBeanFactory beans) {
        this.names = SingletonSupplier.of(() -> Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                .flatMap(name -> typesOf(name, beans))
                .distinct()
                .flatMap(type -> ResourceMethod.allOf(type).stream())
                .map(ResourceMethod::resource)
                .toList());
    }

    public Collection<String> names() {
        return names.obtain();
    }

    /** A generated client has no class but a proxy, and is named after its interface. */
    private static Stream<Class<?>> typesOf(String name, ConfigurableListableBeanFactory beans) {
        Object bean = beans.containsSingleton(name) ? beans.getSingleton(name) : null;
        return Stream.<Class<?>>concat(
                        Stream.ofNullable(beans.getType(name, false)),
                        Stream.ofNullable(bean).map(AopProxyUtils::ultimateTargetClass))
                .flatMap(type -> Proxy.isProxyClass(type)
                        ? Stream.of(type.getInterfaces())
                        : Stream.of(ClassUtils.getUserClass(type)));
    }
}
