package io.sentinel.autoconfigure.messaging;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of message consumers.
 *
 * @param enabled Whether Kafka, RabbitMQ and RocketMQ listeners and Spring Cloud Stream's bindings are guarded.
 */
@ConfigurationProperties("spring.cloud.sentinel.messaging")
record SentinelMessagingProperties(@DefaultValue("true") boolean enabled) {}
