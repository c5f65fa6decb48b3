package io.sentinel.autoconfigure.rules;

import io.sentinel.datasource.Converter;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.datasource.remote.RemoteRuleSource;
import io.sentinel.rule.RuleFault;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Makes the sources that {@code spring.cloud.sentinel.datasource.<name>.<kind>.*} describes. */
public final class DataSources {

    private static final String PREFIX = "spring.cloud.sentinel.datasource";

    private final Binder binder;
    private final ConfigurableListableBeanFactory beans;
    private final ClassLoader classLoader;

    public DataSources(Environment environment, ConfigurableListableBeanFactory beans) {
        this.binder = Binder.get(environment);
        this.beans = beans;
        this.classLoader = Objects.requireNonNullElse(beans.getBeanClassLoader(), DataSources.class.getClassLoader());
    }

    /**
     * The sources in the order of their names, not yet started. An entry that is wrong goes to {@code faults} instead.
     * A fault never quotes a value that might be a secret.
     */
    public List<RuleSource> create(Consumer<String> faults) {
        List<String> misshapen = new ArrayList<>();
        Map<String, Object> written = byName(Object.class, BindHandler.DEFAULT);
        written.forEach((name, keys) -> checkShape(name, keys, misshapen));
        if (!misshapen.isEmpty()) {
            // Binding such an entry would either drop it in silence or fail without saying what is wanted.
            misshapen.forEach(faults);
            return List.of();
        }
        List<RuleSource> sources = new ArrayList<>();
        StoreKeys keys = new StoreKeys();
        byName(DataSourceProperties.class, keys).forEach((name, entry) -> {
            List<String> unknown = written.get(name) instanceof Map<?, ?> kinds ? keys.faultsIn(kinds) : List.of();
            if (!unknown.isEmpty()) {
                unknown.forEach(fault -> faults.accept(PREFIX + "." + name + "." + fault));
                return;
            }
            for (StoreKind kind : StoreKind.values()) {
                create(name, kind, kind.keys.apply(entry), faults).ifPresent(sources::add);
            }
        });
        shareCopies(sources);
        return sources;
    }

    /** The application's own remote sources follow {@code last-good.*} too. */
    private void shareCopies(List<RuleSource> sources) {
        beans.getBeanProvider(LastGoodCopies.class)
                .ifAvailable(copies -> Stream.concat(sources.stream(), beans.getBeanProvider(RuleSource.class).stream())
                        .forEach(source -> {
                            if (source instanceof RemoteRuleSource remote) {
                                remote.defaultTo(copies);
                            }
                        }));
    }

    private Optional<RuleSource> create(
            String name, StoreKind kind, @Nullable StoreProperties store, Consumer<String> faults) {
        if (store == null) {
            return Optional.empty();
        }
        String entry = PREFIX + "." + name + "." + kind;
        if (kind.lacksClient(classLoader)) {
            faults.accept(entry + " needs the store's client; add the dependency " + kind.dependency);
            return Optional.empty();
        }
        try {
            return Optional.of(store.create(common(name + "-sentinel-" + kind + "-datasource", store)));
        } catch (IllegalArgumentException e) {
            faults.accept(entry + "." + e.getMessage());
            return Optional.empty();
        }
    }

    /** Gives the remote ones among these started sources, all together, time to deliver their first rules. */
    public static void awaitFirstReads(List<RuleSource> sources) {
        long deadline = System.nanoTime() + RemoteRuleSource.DEFAULT_STARTUP_WAIT.toNanos();
        for (RuleSource source : sources) {
            if (source instanceof RemoteRuleSource remote) {
                remote.awaitFirstRead(Duration.ofNanos(deadline - System.nanoTime()));
            }
        }
    }

    private <T> Map<String, T> byName(Class<T> entry, BindHandler handler) {
        Map<String, T> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        binder.bind(PREFIX, Bindable.mapOf(String.class, entry), handler).ifBound(entries::putAll);
        return entries;
    }

    private static void checkShape(String name, Object keys, List<String> faults) {
        String entry = PREFIX + "." + name;
        Map<?, ?> kinds = keys instanceof Map<?, ?> map ? new LinkedHashMap<>(map) : new LinkedHashMap<>();
        if (name.equalsIgnoreCase("nacos") && kinds.keySet().removeIf(DataSources::isServerAddr) && kinds.isEmpty()) {
            return;
        }
        List<String> known =
                Stream.of(StoreKind.values()).map(StoreKind::toString).toList();
        if (kinds.isEmpty() || !kinds.values().stream().allMatch(Map.class::isInstance)) {
            faults.add(entry + " lacks a level; write " + PREFIX + ".<name>.<kind>.<key>, with a kind from " + known);
        } else if (kinds.size() > 1) {
            faults.add(entry + " has the kinds " + kinds.keySet() + "; give each a name of its own");
        } else if (!known.contains(kinds.keySet().iterator().next().toString().toLowerCase(Locale.ROOT))) {
            faults.add(entry + "." + kinds.keySet().iterator().next()
                    + ": this version cannot read rules from that kind of store; use one of " + known);
        } else if (kinds.values().stream().noneMatch(DataSources::hasRuleType)) {
            faults.add(entry + "." + kinds.keySet().iterator().next() + "."
                    + new RuleFault("rule-type", null, "one of " + RuleType.values()));
        }
    }

    /** The one key that stands where a kind would. {@code SERVER_ADDR} in a variable's name arrives as two levels. */
    private static boolean isServerAddr(Object key) {
        return key.toString().matches("(?i)server([-_]?addr)?");
    }

    /** An environment variable may spell it {@code RULE_TYPE}, which arrives as two levels. */
    private static boolean hasRuleType(Object store) {
        return ((Map<?, ?>) store)
                .keySet().stream().anyMatch(key -> key.toString().matches("(?i)rule([-_]?type)?"));
    }

    private StoreProperties.Common common(String name, StoreProperties store) {
        RuleType<?> type = RuleType.of(store.getRuleType());
        String dataType = store.getDataType().strip().toLowerCase(Locale.ROOT);
        String converter = store.getConverterClass().strip();
        String nacos = binder.bind(PREFIX + ".nacos.server-addr", String.class).orElse("127.0.0.1:8848");
        if (dataType.equals("custom") || (dataType.isEmpty() && !converter.isEmpty())) {
            return new StoreProperties.Common(
                    name, type, Optional.empty(), Optional.of(converter(converter)), classLoader, nacos);
        }
        Optional<RuleFormat> format = switch (dataType) {
            case "" -> Optional.empty();
            case "json" -> Optional.of(RuleFormat.JSON);
            case "yaml", "yml" -> Optional.of(RuleFormat.YAML);
            case "xml" -> Optional.of(RuleFormat.XML);
            default -> throw fault("data-type", dataType, "json, yaml, xml or custom");
        };
        return new StoreProperties.Common(name, type, format, Optional.empty(), classLoader, nacos);
    }

    @SuppressWarnings("unchecked") // Its input is checked here, and what it returns by the source.
    private Converter<String, ?> converter(String className) {
        if (!ClassUtils.isPresent(className, classLoader)) {
            throw fault("converter-class", className, "the full name of a class on the class path");
        }
        Class<?> type = ClassUtils.resolveClassName(className, classLoader);
        Class<?> input =
                ResolvableType.forClass(type).as(Converter.class).getGeneric(0).toClass();
        if (!Converter.class.isAssignableFrom(type) || !input.isAssignableFrom(String.class)) {
            throw fault("converter-class", className, "a " + Converter.class.getName() + " from String");
        }
        Object bean = beans.getBeanProvider(type).getIfAvailable();
        return (Converter<String, ?>) (bean != null ? bean : beans.createBean(type));
    }

    private static IllegalArgumentException fault(String key, String value, String accepted) {
        return new IllegalArgumentException(new RuleFault(key, value.isEmpty() ? null : value, accepted).toString());
    }
}
