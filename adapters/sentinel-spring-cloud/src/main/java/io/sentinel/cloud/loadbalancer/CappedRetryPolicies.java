package io.sentinel.cloud.loadbalancer;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.client.loadbalancer.reactive.LoadBalancerRetryContext;
import org.springframework.cloud.client.loadbalancer.reactive.LoadBalancerRetryPolicy;
import org.springframework.http.HttpMethod;

/**
 * Keeps the retries of WebClient's load balancer within what the engine allows, by decorating the factory of its
 * policies. A policy is not told which request it judges. It is asked on the thread that has just reported the attempt to
 * {@link AttemptLifecycle}, which leaves the engine's answer here.
 */
public final class CappedRetryPolicies implements BeanPostProcessor {

    private static final ThreadLocal<Boolean> FORBIDDEN = ThreadLocal.withInitial(() -> false);

    static void noteForbidden(boolean forbidden) {
        FORBIDDEN.set(forbidden);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof LoadBalancerRetryPolicy.Factory policies) {
            return (LoadBalancerRetryPolicy.Factory) service -> new Capped(policies.apply(service));
        }
        return bean;
    }

    private record Capped(LoadBalancerRetryPolicy policy) implements LoadBalancerRetryPolicy {

        @Override
        public boolean retryableStatusCode(int status) {
            return !FORBIDDEN.get() && policy.retryableStatusCode(status);
        }

        @Override
        public boolean retryableException(Throwable error) {
            return !FORBIDDEN.get() && policy.retryableException(error);
        }

        @Override
        public boolean canRetrySameServiceInstance(LoadBalancerRetryContext context) {
            return policy.canRetrySameServiceInstance(context);
        }

        @Override
        public boolean canRetryNextServiceInstance(LoadBalancerRetryContext context) {
            return policy.canRetryNextServiceInstance(context);
        }

        @Override
        public boolean canRetryOnMethod(HttpMethod method) {
            return policy.canRetryOnMethod(method);
        }
    }
}
