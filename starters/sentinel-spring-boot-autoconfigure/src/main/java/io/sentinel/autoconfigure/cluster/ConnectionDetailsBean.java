package io.sentinel.autoconfigure.cluster;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Spring Boot's connection details for Redis, or a part of them. They are read by reflection, because the interface has
 * another name in Boot 4, and its methods differ among the versions of Boot 3.
 *
 * @param type the public interface or record through which {@code target} is read
 */
record ConnectionDetailsBean(Object target, Class<?> type) {

    private static final List<String> TYPES = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    static Optional<ConnectionDetailsBean> find(ApplicationContext context) {
        return TYPES.stream()
                .filter(name -> ClassUtils.isPresent(name, context.getClassLoader()))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, context.getClassLoader()))
                .flatMap(type -> Stream.ofNullable(context.getBeanProvider(type).getIfUnique())
                        .map(bean -> new ConnectionDetailsBean(bean, type)))
                .findFirst();
    }

    /** Whether this is the bean that Boot makes of the properties, which it does even if there are none. */
    boolean isFromProperties() {
        return target.getClass().getName().equals(type.getPackageName() + ".Properties" + type.getSimpleName());
    }

    boolean has(String getter) {
        return ReflectionUtils.findMethod(type, getter) != null;
    }

    /** Empty if the value is null, or this version of Boot has no such method. */
    <T> Optional<T> value(String getter, Class<T> kind) {
        return Optional.ofNullable(ReflectionUtils.findMethod(type, getter))
                .map(method -> kind.cast(ReflectionUtils.invokeMethod(method, target)));
    }

    Optional<ConnectionDetailsBean> part(String getter) {
        return value(getter, Object.class).map(part -> {
            Method method = Objects.requireNonNull(ReflectionUtils.findMethod(type, getter));
            return new ConnectionDetailsBean(part, method.getReturnType());
        });
    }

    List<ConnectionDetailsBean> nodes() {
        List<?> nodes = value("getNodes", List.class).orElseGet(List::of);
        return nodes.stream()
                .map(node -> new ConnectionDetailsBean(node, node.getClass()))
                .toList();
    }

    /** Keeps those methods in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (String type : TYPES) {
                for (String part : List.of("", "$Standalone", "$Sentinel", "$Cluster", "$MasterReplica", "$Node")) {
                    hints.reflection().registerTypeIfPresent(loader, type + part, MemberCategory.INVOKE_PUBLIC_METHODS);
                }
            }
        }
    }
}
