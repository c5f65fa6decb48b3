package io.sentinel.cloud.loadbalancer;

import io.sentinel.spring.client.HttpAttempts;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.reactive.LoadBalancerClientRequestTransformer;
import org.springframework.web.reactive.function.client.ClientRequest;

/** Begins an attempt when the load balancer has given a WebClient's request its instance. Declare it as a bean. */
public final class WebClientAttemptTransformer implements LoadBalancerClientRequestTransformer {

    @Override
    public ClientRequest transformRequest(ClientRequest request, ServiceInstance instance) {
        if (!(request.attributes().get(HttpAttempts.ATTRIBUTE) instanceof HttpAttempts attempts)) {
            return request;
        }
        attempts.toService();
        return ClientRequest.from(request)
                .headers(headers -> attempts.begin(Instances.addressOf(instance), headers::set))
                .build();
    }
}
