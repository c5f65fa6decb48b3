package io.sentinel.spring.observe;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds an object of a report. Reports are plain maps, lists and values, which any JSON library and JMX can carry. */
final class Node {

    private final Map<String, Object> fields = new LinkedHashMap<>();

    /** A null value is left out. */
    Node with(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, value instanceof Node node ? node.fields : value);
        }
        return this;
    }

    Node withAll(Map<String, ?> more) {
        more.forEach(this::with);
        return this;
    }

    Map<String, Object> toMap() {
        return fields;
    }
}
