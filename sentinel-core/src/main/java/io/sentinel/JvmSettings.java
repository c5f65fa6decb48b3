package io.sentinel;

import io.sentinel.internal.FaultLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@code csp.sentinel.*} settings, which configure the engine and its adapters without Spring. Immutable. */
public final class JvmSettings {

    private static final String PREFIX = "csp.sentinel.";
    private static final String CLASSPATH = "classpath:";

    private final Map<String, String> values = new HashMap<>();

    private JvmSettings(Properties... lowestFirst) {
        for (Properties properties : lowestFirst) {
            for (String key : properties.stringPropertyNames()) {
                // An editor's byte order mark becomes part of a file's first key.
                values.put(
                        key.replace("\uFEFF", ""), properties.getProperty(key).strip());
            }
        }
    }

    /**
     * The system properties, over the UTF-8 properties file that {@code csp.sentinel.config.file} or the variable
     * {@code CSP_SENTINEL_CONFIG_FILE} names, which is {@code classpath:sentinel.properties} by default.
     */
    public static JvmSettings load() {
        return new JvmSettings(readFile(), System.getProperties());
    }

    /** The system properties alone. */
    public static JvmSettings ofSystemProperties() {
        return new JvmSettings(System.getProperties());
    }

    private static Properties readFile() {
        String named = System.getProperty(PREFIX + "config.file", System.getenv("CSP_SENTINEL_CONFIG_FILE"));
        String location = Objects.requireNonNullElse(named, CLASSPATH + "sentinel.properties");
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), JvmSettings.class.getClassLoader());
        Properties properties = new Properties();
        try (InputStream in = location.startsWith(CLASSPATH)
                ? loader.getResourceAsStream(location.substring(CLASSPATH.length()))
                : Files.newInputStream(Path.of(location))) {
            if (in != null) {
                properties.load(new InputStreamReader(in, StandardCharsets.UTF_8));
            } else if (named != null) {
                FaultLog.LOG.log(Level.WARNING, "The settings file " + location + " does not exist");
            }
        } catch (IOException | IllegalArgumentException e) {
            FaultLog.LOG.log(Level.WARNING, "Cannot read the settings file " + location + ": " + e);
        }
        return properties;
    }

    /** The value of {@code csp.sentinel.<key>}, unless it is missing or blank. */
    public Optional<String> get(String key) {
        return nonEmpty(values.get(PREFIX + key));
    }

    Optional<String> appName() {
        return nonEmpty(System.getenv("CSP_SENTINEL_APP_NAME"))
                .or(() -> get("app.name"))
                .or(() -> nonEmpty(values.get("project.name")));
    }

    void use(String key, Consumer<String> user) {
        get(key).ifPresent(value -> {
            try {
                user.accept(value);
            } catch (IllegalArgumentException e) {
                FaultLog.LOG.log(
                        Level.WARNING, PREFIX + key + " is \"" + value + "\", and is ignored: " + e.getMessage());
            }
        });
    }

    /** The main class, or the jar's name. The program's arguments are left out, as they may hold secrets. */
    static String mainProgram() {
        String program = System.getProperty("sun.java.command", "").replaceFirst("(?s)\\s.*", "");
        return nonEmpty(program.replaceFirst(".*[/\\\\]", "").replaceFirst("(?i)\\.jar$", ""))
                .orElse("application");
    }

    private static Optional<String> nonEmpty(@Nullable String value) {
        return Optional.ofNullable(value).filter(text -> !text.isEmpty());
    }
}
