package io.sentinel.autoconfigure.http;

import io.sentinel.Sentinel;
import io.sentinel.spring.http.FormLogins;
import io.sentinel.spring.http.PathQuotas;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** What the filters of both web stacks share. */
@Configuration(proxyBeanMethods = false)
public class PathQuotaConfiguration {

    @Bean
    PathQuotas sentinelPathQuotas(Sentinel sentinel, ApplicationContext application) {
        boolean actuator = ClassUtils.isPresent(
                "org.springframework.boot.actuate.endpoint.web.WebEndpointResponse", application.getClassLoader());
        return new PathQuotas(
                sentinel.quotas(), actuator ? actuatorPaths(Binder.get(application.getEnvironment())) : List.of());
    }

    /** Endpoints at the root share it with the application, and only that of health is then told apart. */
    private static List<String> actuatorPaths(Binder settings) {
        String base = StringUtils.trimTrailingCharacter(
                settings.bind("management.endpoints.web.base-path", String.class)
                        .orElse("/actuator"),
                '/');
        String health = settings.bind("management.endpoints.web.path-mapping.health", String.class)
                .orElse("health");
        String prefix = StringUtils.trimTrailingCharacter(
                settings.bind("spring.mvc.servlet.path", String.class).orElse(""), '/');
        List<String> paths = new ArrayList<>();
        paths.add(prefix + (base.isEmpty() ? "/" + StringUtils.trimLeadingCharacter(health, '/') : base) + "/**");
        if (settings.bind("management.endpoint.health.probes.add-additional-paths", Boolean.class)
                .orElse(false)) {
            paths.addAll(List.of(prefix + "/livez", prefix + "/readyz"));
        }
        return paths;
    }

    @Bean
    FormLogins sentinelFormLogins() {
        return new FormLogins();
    }
}
