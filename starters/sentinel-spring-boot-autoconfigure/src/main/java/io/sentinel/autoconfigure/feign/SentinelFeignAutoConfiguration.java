package io.sentinel.autoconfigure.feign;

import feign.Feign;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.http.SentinelHttpConfiguration;
import io.sentinel.cloud.feign.FeignGuard;
import io.sentinel.cloud.feign.FeignHints;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.observe.KnownResources;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.openfeign.Targeter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Guards OpenFeign clients. */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnClass({Feign.class, Targeter.class})
@ConditionalOnBean(Sentinel.class)
@ConditionalOnProperty(
        name = {"spring.cloud.sentinel.enabled", "feign.sentinel.enabled"},
        matchIfMissing = true)
@EnableConfigurationProperties(SentinelFeignProperties.class)
@Import(SentinelHttpConfiguration.class)
@ImportRuntimeHints(FeignHints.class)
public class SentinelFeignAutoConfiguration {

    @Bean
    static FeignGuard sentinelFeignGuard(
            ObjectProvider<Sentinel> sentinel, ObjectProvider<HttpOutcomes> outcomes, Environment environment) {
        String breakers = environment.getProperty("spring.cloud.openfeign.circuitbreaker.enabled");
        return new FeignGuard(sentinel::getObject, outcomes::getObject, Boolean.parseBoolean(breakers));
    }

    @Bean
    KnownResources sentinelFeignMethods(FeignGuard guard) {
        return guard::names;
    }
}
