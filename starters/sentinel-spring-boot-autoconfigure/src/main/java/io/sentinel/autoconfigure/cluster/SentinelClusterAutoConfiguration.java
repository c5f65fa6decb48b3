package io.sentinel.autoconfigure.cluster;

import io.lettuce.core.RedisURI;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.redis.cluster.RedisPermitStore;
import io.sentinel.spi.PermitStore;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;

/** Shares the limits of rules in cluster mode through Redis. */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnBean(Sentinel.class)
@ConditionalOnProperty(
        name = {"spring.cloud.sentinel.enabled", "spring.cloud.sentinel.cluster.enabled"},
        matchIfMissing = true)
@EnableConfigurationProperties(SentinelClusterProperties.class)
public class SentinelClusterAutoConfiguration {

    @Bean
    ClusterStarter sentinelClusterStarter(
            Sentinel sentinel, SentinelClusterProperties properties, ObjectProvider<PermitStore> stores) {
        if (properties.redis().url() != null
                && !properties.redis().url().isBlank()
                && stores.getIfAvailable() == null) {
            throw new IllegalStateException(RedisAddresses.OWN_URL
                    + " is set, but the Redis client is missing; add io.sentinel:sentinel-redis-spring-boot-starter");
        }
        return new ClusterStarter(sentinel, stores.getIfAvailable());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.lettuce.core.RedisURI")
    @ImportRuntimeHints(ConnectionDetailsBean.Hints.class)
    static class OnLettuce {

        @Bean
        @ConditionalOnMissingBean(PermitStore.class)
        @Nullable
        RedisPermitStore sentinelPermitStore(
                Sentinel sentinel,
                SentinelClusterProperties properties,
                ApplicationContext context,
                ObjectProvider<LastGoodCopies> copies) {
            RedisTarget target = new RedisAddresses(context).find().orElse(null);
            if (target == null) {
                return null;
            }
            String namespace = Objects.requireNonNullElseGet(
                    properties.namespace(), () -> sentinel.appName().replaceAll("[{}:\\s]", "-"));
            RedisPermitStore.Builder store = RedisPermitStore.builder(
                            namespace, target.addresses().toArray(RedisURI[]::new))
                    .ssl(target.ssl())
                    .maxKeysPerRule(properties.maxKeysPerRule());
            copies.ifAvailable(store::lastGoodCopies);
            Optional.ofNullable(properties.deadline()).ifPresent(store::deadline);
            return store.build();
        }
    }
}
