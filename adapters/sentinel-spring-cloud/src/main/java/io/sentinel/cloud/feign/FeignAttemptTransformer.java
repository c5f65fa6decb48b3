package io.sentinel.cloud.feign;

import feign.Request;
import io.sentinel.cloud.loadbalancer.Instances;
import io.sentinel.spring.client.HttpAttempts;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.openfeign.loadbalancer.LoadBalancerFeignRequestTransformer;

/** Begins an attempt when the load balancer has given a Feign request its instance. Declare it as a bean. */
public final class FeignAttemptTransformer implements LoadBalancerFeignRequestTransformer {

    @Override
    public Request transformRequest(Request request, ServiceInstance instance) {
        HttpAttempts attempts = FeignAttempts.current();
        if (attempts == null || instance == null) {
            return request;
        }
        attempts.toService();
        return Requests.withHeaders(request, headers -> attempts.begin(Instances.addressOf(instance), headers));
    }
}
