package io.sentinel.spring.client;

import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Reaches the parts of a client that its library has no getter for. */
final class Fields {

    private Fields() {}

    /** Null if the field is null, or the object has no such field. */
    static @Nullable Object read(Object owner, String name) {
        Field field = find(owner, name);
        return field == null ? null : ReflectionUtils.getField(field, owner);
    }

    static void write(Object owner, String name, Object value) {
        ReflectionUtils.setField(Objects.requireNonNull(find(owner, name), name), owner, value);
    }

    private static @Nullable Field find(Object owner, String name) {
        Field field = ReflectionUtils.findField(owner.getClass(), name);
        if (field != null) {
            ReflectionUtils.makeAccessible(field);
        }
        return field;
    }
}
