package io.sentinel.spring.http;

import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * For adapters: the login forms that Spring Security answers in its filters, where no route's guard sees them.
 *
 * <p>Its filters have no getters for their settings, so these are read from fields. With a version that lacks a field,
 * the form is not found, and a rule on it is reported at start-up as one that matches no route.
 */
public final class FormLogins {

    private static final Pattern PATH = Pattern.compile("/[^\\s'\",\\]}]*");

    private final Set<String> paths = ConcurrentHashMap.newKeySet();

    /** The value of a filter's field; null if there is no such field or it has another type. */
    public static <T> @Nullable T setting(Object filter, String name, Class<T> type) {
        Field field = ReflectionUtils.findField(filter.getClass(), name);
        Object value = field != null && field.trySetAccessible() ? ReflectionUtils.getField(field, filter) : null;
        return type.isInstance(value) ? type.cast(value) : null;
    }

    /** Notes the paths that a form's request matcher names in its description. */
    public void add(Object matcher) {
        PATH.matcher(matcher.toString()).results().forEach(path -> paths.add(path.group()));
    }

    /** Only for telling which rules match nothing. Requests are told by the matchers themselves. */
    public Set<String> paths() {
        return Set.copyOf(paths);
    }
}
