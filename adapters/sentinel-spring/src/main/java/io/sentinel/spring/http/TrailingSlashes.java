package io.sentinel.spring.http;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.service.annotation.HttpExchange;

/**
 * Gives {@code /two} and {@code /two/} one name where they lead to one handler, so that neither spelling is a way round
 * the other's rules. An annotated method that is mapped only with the slash keeps it. Other handlers do not say what
 * else they are mapped to, so their patterns always lose it.
 */
final class TrailingSlashes {

    private final Map<Route, Boolean> alsoWithout = new ConcurrentHashMap<>();

    String canonical(String pattern, @Nullable Object handler) {
        if (pattern.length() < 2 || !pattern.endsWith("/")) {
            return pattern;
        }
        boolean drop = !(handler instanceof HandlerMethod annotated)
                || alsoWithout.computeIfAbsent(
                        new Route(annotated.getBeanType(), annotated.getMethod(), pattern), Route::isMappedWithout);
        return drop ? pattern.substring(0, pattern.length() - 1) : pattern;
    }

    private record Route(Class<?> controller, Method method, String pattern) {

        /** Only the ends are compared, as the application may put a prefix before the paths that a controller declares. */
        boolean isMappedWithout() {
            List<String> declared = pathsOf(controller).stream()
                    .flatMap(outer -> pathsOf(method).stream().map(inner -> literalEnd(outer, inner)))
                    .toList();
            int without = longestEnd(declared, pattern.substring(0, pattern.length() - 1));
            return without >= 0 && without + 1 >= longestEnd(declared, pattern);
        }

        private static List<String> pathsOf(AnnotatedElement element) {
            RequestMapping mapping = AnnotatedElementUtils.findMergedAnnotation(element, RequestMapping.class);
            if (mapping != null) {
                return mapping.path().length == 0 ? List.of("") : List.of(mapping.path());
            }
            HttpExchange exchange = AnnotatedElementUtils.findMergedAnnotation(element, HttpExchange.class);
            return List.of(exchange == null ? "" : exchange.url());
        }

        /** The joined path, from the end of its last placeholder. */
        private static String literalEnd(String outer, String inner) {
            String path = inner.isEmpty()
                    ? outer
                    : StringUtils.trimTrailingCharacter(outer, '/') + "/"
                            + StringUtils.trimLeadingCharacter(inner, '/');
            int placeholder = path.lastIndexOf("${");
            return placeholder < 0 ? path : path.substring(path.indexOf('}', placeholder) + 1);
        }

        /** The length of the longest declared path that {@code path} ends with, or -1. */
        private static int longestEnd(List<String> declared, String path) {
            return declared.stream()
                    .filter(path::endsWith)
                    .mapToInt(String::length)
                    .max()
                    .orElse(-1);
        }
    }
}
