package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.observe.SentinelEndpoint;
import io.sentinel.autoconfigure.observe.SentinelObservabilityAutoConfiguration;
import io.sentinel.micrometer.SentinelMetrics;
import io.sentinel.spring.observe.SentinelMonitor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.test.util.ReflectionTestUtils;

class SwitchesIT {

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    SentinelAutoConfiguration.class, SentinelObservabilityAutoConfiguration.class))
            .withPropertyValues("management.endpoints.web.exposure.include=sentinel");

    @Test
    void whenSentinelIsOffTheEndpointIsEmptyAndHealthSaysSo() {
        runner.withPropertyValues("spring.cloud.sentinel.enabled=false").run(context -> {
            assertThat(context).doesNotHaveBean(SentinelMonitor.class).doesNotHaveBean(SentinelMetrics.class);
            assertThat(context.getBean(SentinelEndpoint.class).read(null)).isEmpty();
            // The indicator's type differs between the lines of Spring Boot.
            Object health = ReflectionTestUtils.invokeMethod(context.getBean("sentinelHealthIndicator"), "health");
            assertThat(health).hasToString("UP {enabled=false}");
        });
    }

    @Test
    void theEndpointAndHealthCanBeTurnedOff() {
        String off = SpringBootVersion.getVersion().matches("3\\.[23]\\..*") ? "enabled=false" : "access=NONE";
        runner.withPropertyValues("management.health.sentinel.enabled=false", "management.endpoint.sentinel." + off)
                .run(context -> assertThat(context)
                        .hasSingleBean(SentinelMonitor.class)
                        .doesNotHaveBean(SentinelEndpoint.class)
                        .doesNotHaveBean("sentinelHealthIndicator"));
    }

    @Test
    void anIntervalOfZeroStopsStartUpWithItsReason() {
        runner.withPropertyValues("spring.cloud.sentinel.observability.summary-interval=0")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("use one above zero"));
    }

    @ParameterizedTest
    @CsvSource({"WebMvcRoutes, servlet.function", "WebFluxRoutes, reactive.function.server"})
    void nativeImagesGetTheProxiesThatListRoutes(String lister, String stack) throws ClassNotFoundException {
        RuntimeHints hints = new RuntimeHints();
        BeanUtils.instantiateClass(
                        Class.forName("io.sentinel.autoconfigure.observe." + lister + "$Hints"),
                        RuntimeHintsRegistrar.class)
                .registerHints(hints, null);

        for (String visited : List.of("RouterFunctions", "RequestPredicates")) {
            Class<?> visitor = Class.forName("org.springframework.web." + stack + "." + visited + "$Visitor");
            assertThat(RuntimeHintsPredicates.proxies().forInterfaces(visitor)).accepts(hints);
        }
    }
}
