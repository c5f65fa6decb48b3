package io.sentinel.autoconfigure.messaging;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.spring.messaging.KafkaListenerGuard;
import io.sentinel.spring.messaging.MessageGuard;
import io.sentinel.spring.messaging.RabbitListenerGuard;
import io.sentinel.spring.messaging.RocketMqListenerGuard;
import io.sentinel.spring.messaging.StreamBindingGuard;
import io.sentinel.spring.observe.KnownResources;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Guards the consumers of whichever message clients the application has. */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnProperty(
        name = {"spring.cloud.sentinel.enabled", "spring.cloud.sentinel.messaging.enabled"},
        matchIfMissing = true)
@ConditionalOnBean(Sentinel.class)
@EnableConfigurationProperties(SentinelMessagingProperties.class)
public class SentinelMessagingAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    MessageGuard sentinelMessageGuard(Sentinel sentinel) {
        return new MessageGuard(sentinel);
    }

    @Bean
    KnownResources sentinelMessageResources(MessageGuard guard) {
        return guard::names;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.kafka.event.ConsumerStartingEvent")
    static class Kafka {

        @Bean
        @ConditionalOnMissingBean
        KafkaListenerGuard sentinelKafkaListenerGuard(MessageGuard guard) {
            return new KafkaListenerGuard(guard);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer")
    static class Rabbit {

        @Bean
        @ConditionalOnMissingBean
        RabbitListenerGuard sentinelRabbitListenerGuard(MessageGuard guard, ListableBeanFactory beans) {
            return new RabbitListenerGuard(guard, beans);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer")
    static class RocketMq {

        @Bean
        @ConditionalOnMissingBean
        static RocketMqListenerGuard sentinelRocketMqListenerGuard(ObjectProvider<MessageGuard> guard) {
            return new RocketMqListenerGuard(SingletonSupplier.of(guard::getObject));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.cloud.stream.binder.DefaultBinderFactory")
    static class Stream {

        @Bean
        @ConditionalOnMissingBean
        StreamBindingGuard sentinelStreamBindingGuard(ObjectProvider<MessageGuard> guard) {
            return new StreamBindingGuard(guard::getObject);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
    static class Meters {

        @Bean
        MeterBinder sentinelConsumerMeters(MessageGuard guard) {
            return registry -> guard.addPauseListener((resource, time) -> Counter.builder("sentinel.consumer.paused")
                    .description("Time that consumers have spent waiting for a rule to admit their messages")
                    .baseUnit("seconds")
                    .tag("resource", resource)
                    .register(registry)
                    .increment(time.toNanos() / 1e9));
        }
    }
}
