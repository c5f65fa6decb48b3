package io.sentinel.cloud.loadbalancer;

import io.sentinel.spring.client.HttpAttempts;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.CompletionContext;
import org.springframework.cloud.client.loadbalancer.LoadBalancedRetryContext;
import org.springframework.cloud.client.loadbalancer.LoadBalancerLifecycle;
import org.springframework.cloud.client.loadbalancer.Request;
import org.springframework.cloud.client.loadbalancer.Response;
import org.springframework.cloud.client.loadbalancer.ResponseData;
import org.springframework.retry.support.RetrySynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Ends each attempt that passes through the load balancer, and stops the balancer's own retries when the engine forbids
 * them. Declare it as a bean.
 */
public final class AttemptLifecycle implements LoadBalancerLifecycle<Object, Object, ServiceInstance> {

    private static final boolean SPRING_RETRY = ClassUtils.isPresent(
            "org.springframework.retry.support.RetrySynchronizationManager", AttemptLifecycle.class.getClassLoader());

    private final boolean onAutopilot;

    public AttemptLifecycle(boolean onAutopilot) {
        this.onAutopilot = onAutopilot;
    }

    /** Spring asks for each request, and copies the response's headers for every lifecycle that says yes. */
    @Override
    @SuppressWarnings("rawtypes") // As the interface declares it.
    public boolean supports(Class requestContextClass, Class responseClass, Class serverTypeClass) {
        return serverTypeClass == ServiceInstance.class && (onAutopilot || HttpAttempts.current() != null);
    }

    @Override
    public void onStart(Request<Object> request) {}

    /** A client that the application has built without the request transformers has begun no attempt. */
    @Override
    public void onStartRequest(Request<Object> request, Response<ServiceInstance> chosen) {
        HttpAttempts attempts = Instances.attemptsOf(request);
        if (attempts == null || !chosen.hasServer()) {
            return;
        }
        attempts.toService();
        if (attempts.isReportedByClient()) {
            attempts.sendingTo(Instances.addressOf(chosen.getServer()));
        } else if (attempts.open() == null) {
            attempts.begin(Instances.addressOf(chosen.getServer()), (name, value) -> {});
        }
    }

    @Override
    public void onComplete(CompletionContext<Object, ServiceInstance, Object> completion) {
        HttpAttempts attempts = Instances.attemptsOf(completion.getLoadBalancerRequest());
        if (attempts != null && !attempts.isReportedByClient()) {
            end(attempts, completion);
        }
        boolean forbidden = attempts != null && attempts.forbidsRetry();
        CappedRetryPolicies.noteForbidden(forbidden);
        if (forbidden && SPRING_RETRY) {
            SpringRetry.stop();
        }
    }

    private static void end(HttpAttempts attempts, CompletionContext<Object, ServiceInstance, Object> completion) {
        Response<ServiceInstance> chosen = completion.getLoadBalancerResponse();
        if (chosen == null || !chosen.hasServer()) {
            return;
        }
        if (attempts.open() == null) {
            // WebClient's balancer has retried on the same instance, which it does without a word.
            attempts.payForRepeat();
        } else if (completion.getThrowable() != null) {
            attempts.failed(completion.getThrowable());
        } else if (completion.getClientResponse() instanceof ResponseData response
                && response.getHttpStatus() != null) {
            attempts.answered(response.getHttpStatus().value(), response.getHeaders()::getFirst);
        }
    }

    /** The blocking clients retry through Spring Retry, if it is present, and report from within its loop. */
    private static final class SpringRetry {

        static void stop() {
            if (RetrySynchronizationManager.getContext() instanceof LoadBalancedRetryContext retry) {
                retry.setExhaustedOnly();
            }
        }
    }
}
