package io.sentinel.autoconfigure.messaging;

import io.sentinel.spring.scheduling.ScheduledRunGuard;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** Skips refused {@code @Scheduled} runs. Being defined after the application's configurers, it sees their scheduler. */
@AutoConfiguration
@ConditionalOnProperty(name = "spring.cloud.sentinel.enabled", matchIfMissing = true)
public class SentinelSchedulingAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    ScheduledRunGuard sentinelScheduledRunGuard(BeanFactory beans) {
        return new ScheduledRunGuard(beans);
    }
}
