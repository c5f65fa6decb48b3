package io.sentinel.autoconfigure;

import io.sentinel.JvmSettings;
import io.sentinel.Sentinel;
import io.sentinel.SentinelBuilder;
import io.sentinel.autoconfigure.rules.RulesConfiguration;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.spring.annotation.EnableSentinelResource;
import io.sentinel.time.TimeSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/**
 * The engine, its rules and the annotation. A {@link Sentinel} bean of the application's own takes the place of the one
 * built here, and gets the same rules and extensions.
 */
@AutoConfiguration
@ConditionalOnProperty(name = "spring.cloud.sentinel.enabled", matchIfMissing = true)
@EnableConfigurationProperties({SentinelProperties.class, AutopilotProperties.class, OutboundProperties.class})
@EnableSentinelResource
@Import(RulesConfiguration.class)
public class SentinelAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    Sentinel sentinel(
            SentinelProperties properties,
            AutopilotProperties autopilot,
            OutboundProperties outbound,
            Environment environment,
            ResourceLoader resources,
            ObjectProvider<TimeSource> time,
            ObjectProvider<SystemMonitor> monitor) {
        SentinelBuilder builder = Sentinel.builder().extensionsFrom(resources.getClassLoader());
        time.ifAvailable(builder::timeSource);
        monitor.ifAvailable(builder::systemMonitor);
        builder.adaptive(autopilot.turnsOn(properties.adaptive().enabled()));
        EngineSettings.apply(properties, autopilot, outbound, environment, builder);
        return builder.apply(JvmSettings.ofSystemProperties()).build();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static EngineStarter sentinelEngineStarter(ConfigurableListableBeanFactory beans, Environment environment) {
        return new EngineStarter(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static EngineStarter.Trigger sentinelEngineTrigger() {
        return new EngineStarter.Trigger();
    }
}
