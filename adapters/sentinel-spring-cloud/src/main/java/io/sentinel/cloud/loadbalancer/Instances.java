package io.sentinel.cloud.loadbalancer;

import io.sentinel.spring.client.HttpAttempts;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.Request;
import org.springframework.cloud.client.loadbalancer.RequestData;
import org.springframework.cloud.client.loadbalancer.RequestDataContext;

/** What the load balancer's hooks share. It is public only for those of Feign and Gateway. */
public final class Instances {

    private Instances() {}

    /** The name by which the engine knows an instance. */
    public static String addressOf(ServiceInstance instance) {
        return instance.getHost() + ":" + instance.getPort();
    }

    /** The call that the load balancer is working for. Null if neither autopilot nor a rule applies to it. */
    static @Nullable HttpAttempts attemptsOf(@Nullable Request<?> request) {
        RequestData data = request != null && request.getContext() instanceof RequestDataContext context
                ? context.getClientRequest()
                : null;
        if (data == null) {
            return null;
        }
        if (data.getAttributes() != null
                && data.getAttributes().get(HttpAttempts.ATTRIBUTE) instanceof HttpAttempts own) {
            return own;
        }
        // An interceptor of the thread's call may be making another, through a client that is not guarded.
        HttpAttempts blocking = HttpAttempts.current();
        return blocking != null && blocking.isTo(data.getUrl().getHost()) ? blocking : null;
    }
}
