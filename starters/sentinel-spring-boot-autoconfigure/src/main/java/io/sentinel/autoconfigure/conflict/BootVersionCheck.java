package io.sentinel.autoconfigure.conflict;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Stops start-up on a Spring Boot that is too old. There the starter would fail on a missing class, perhaps only at the
 * first refusal, or would guard nothing. This class may use only what Spring Boot 2 has too.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext>, Ordered {

    private static final Pattern TOO_OLD = Pattern.compile("([12]|3\\.[01])\\..*");

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        // Spring Cloud's bootstrap context has not read the application's configuration, and the real one follows it.
        if (!environment.getPropertySources().contains("bootstrap")
                && !"false".equalsIgnoreCase(environment.getProperty("spring.cloud.sentinel.enabled"))) {
            check(SpringBootVersion.getVersion());
        }
    }

    /** @param version null if Spring Boot does not know its own, as in a repackaged jar */
    static void check(@Nullable String version) {
        if (version != null && TOO_OLD.matcher(version).matches()) {
            throw new UnsupportedBootException(version);
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
