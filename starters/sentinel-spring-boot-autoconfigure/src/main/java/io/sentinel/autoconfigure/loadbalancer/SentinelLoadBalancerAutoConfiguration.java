package io.sentinel.autoconfigure.loadbalancer;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.OnOutboundAutopilot;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.cloud.feign.FeignAttemptTransformer;
import io.sentinel.cloud.loadbalancer.AttemptLifecycle;
import io.sentinel.cloud.loadbalancer.AutopilotLoadBalancerRegistrar;
import io.sentinel.cloud.loadbalancer.CappedRetryPolicies;
import io.sentinel.cloud.loadbalancer.WebClientAttemptTransformer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.cloud.loadbalancer.annotation.LoadBalancerClients;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/**
 * Lets the engine see each attempt that passes through Spring Cloud LoadBalancer, since a {@code call} rule can come at
 * any time. Only on autopilot does it take part in choosing an instance.
 */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnClass(
        name = {
            "org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory",
            "org.springframework.web.client.RestClient"
        })
@ConditionalOnBean(Sentinel.class)
@ConditionalOnProperty(name = "spring.cloud.sentinel.enabled", matchIfMissing = true)
public class SentinelLoadBalancerAutoConfiguration {

    @Bean
    AttemptLifecycle sentinelAttemptLifecycle(Environment environment) {
        return new AttemptLifecycle(OnOutboundAutopilot.isOn(environment));
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OnOutboundAutopilot.class)
    @LoadBalancerClients(defaultConfiguration = AutopilotLoadBalancerRegistrar.class)
    static class OnAutopilot {

        @Bean
        static CappedRetryPolicies sentinelCappedRetryPolicies() {
            return new CappedRetryPolicies();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.cloud.openfeign.loadbalancer.LoadBalancerFeignRequestTransformer")
    static class WithFeign {

        @Bean
        FeignAttemptTransformer sentinelFeignAttemptTransformer() {
            return new FeignAttemptTransformer();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.reactive.function.client.WebClient")
    static class WithWebClient {

        @Bean
        WebClientAttemptTransformer sentinelWebClientAttemptTransformer() {
            return new WebClientAttemptTransformer();
        }
    }
}
