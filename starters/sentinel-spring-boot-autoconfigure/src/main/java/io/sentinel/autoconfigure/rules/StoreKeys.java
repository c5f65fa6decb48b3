package io.sentinel.autoconfigure.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Learns the keys of each kind of store while they are bound, and then finds written keys that are none of them. */
final class StoreKeys implements BindHandler {

    /** The place of the kind in {@code spring.cloud.sentinel.datasource.<name>.<kind>.<key>}. */
    private static final int KIND = 5;

    private final Map<String, Set<String>> byKind = new TreeMap<>();

    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (name.getNumberOfElements() == KIND + 2) {
            byKind.computeIfAbsent(
                            name.getElement(KIND, ConfigurationPropertyName.Form.UNIFORM), kind -> new TreeSet<>())
                    .add(name.getLastElement(ConfigurationPropertyName.Form.DASHED));
        }
        return target;
    }

    /**
     * A fault for each unknown key, which starts with the kind.
     *
     * @param entry what was written under one name, as nested maps
     */
    List<String> faultsIn(Map<?, ?> entry) {
        List<String> faults = new ArrayList<>();
        entry.forEach((kind, keys) -> {
            Set<String> known = byKind.get(uniform(kind.toString()));
            if (known != null && keys instanceof Map<?, ?> written) {
                written.forEach((key, value) -> check(kind.toString(), key.toString(), value, known, faults));
            }
        });
        return faults;
    }

    /** A variable's name such as {@code RULE_KEY} arrives as two levels, so the levels are joined until they match. */
    private static void check(String kind, String key, Object value, Set<String> known, List<String> faults) {
        if (value instanceof Map<?, ?> levels) {
            levels.forEach((level, inner) -> {
                boolean index = level.toString().matches("\\d+");
                check(kind, index ? key : key + "." + level, inner, known, faults);
            });
        } else if (known.stream().noneMatch(each -> uniform(each).equals(uniform(key)))) {
            faults.add(kind + "." + shown(key, value, known) + " is not a key of that kind; use one of " + known);
        }
    }

    /** YAML reads {@code password:secret}, with no space, as a key that has no value. */
    private static String shown(String key, Object value, Set<String> known) {
        return known.stream()
                .filter(each -> "".equals(value) && uniform(key).startsWith(uniform(each)))
                .map(each -> each + "...")
                .findFirst()
                .orElse(key);
    }

    private static String uniform(String key) {
        return key.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
    }
}
