package io.sentinel.cloud.loadbalancer;

import io.sentinel.outbound.RemoteCall;
import io.sentinel.spring.client.HttpAttempts;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.DefaultResponse;
import org.springframework.cloud.client.loadbalancer.Request;
import org.springframework.cloud.client.loadbalancer.Response;
import org.springframework.cloud.loadbalancer.core.ReactorLoadBalancer;
import org.springframework.cloud.loadbalancer.core.ReactorServiceInstanceLoadBalancer;
import org.springframework.cloud.loadbalancer.core.SelectedInstanceCallback;
import org.springframework.cloud.loadbalancer.core.ServiceInstanceListSupplier;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Mono;

/**
 * Chooses the instances of one service.
 *
 * <p>In place of Spring's default round robin, the engine chooses from what the application's suppliers leave: its zone,
 * its hints, its weights. A balancer of the application's own may filter as well, as for a canary release, so that one
 * keeps choosing. It is asked again when it picks an instance that is ejected or that the call has tried.
 */
@SuppressWarnings("rawtypes") // The interface declares a raw request.
public final class AutopilotLoadBalancer implements ReactorServiceInstanceLoadBalancer {

    /** A random balancer over one good and one bad instance then misses the good one in 0.4% of calls. */
    private static final int MAX_ASKS = 8;

    private final ReactorLoadBalancer<ServiceInstance> balancer;
    private final boolean isDefault;
    private final SingletonSupplier<ServiceInstanceListSupplier> instances;

    public AutopilotLoadBalancer(
            ReactorLoadBalancer<ServiceInstance> balancer,
            boolean isDefault,
            ObjectProvider<ServiceInstanceListSupplier> instances) {
        this.balancer = balancer;
        this.isDefault = isDefault;
        this.instances = SingletonSupplier.of(instances::getIfUnique);
    }

    @Override
    public Mono<Response<ServiceInstance>> choose(Request request) {
        HttpAttempts attempts = Instances.attemptsOf(request);
        if (attempts == null) {
            return balancer.choose(request);
        }
        RemoteCall call = attempts.toService();
        ServiceInstanceListSupplier supplier = instances.get();
        if (supplier == null) {
            return ask(call, request, MAX_ASKS);
        }
        return supplier.get(request).next().defaultIfEmpty(List.of()).flatMap(listed -> {
            if (listed.isEmpty()) {
                return balancer.choose(request);
            }
            if (isDefault && attempts.choosesInstances()) {
                return Mono.just(chosen(call.choose(listed, Instances::addressOf), supplier));
            }
            // This also shows the engine the whole service, of which it never ejects more than half.
            boolean anyToAvoid = call.eligible(listed, Instances::addressOf).size() < listed.size();
            return ask(call, request, anyToAvoid ? MAX_ASKS : 1);
        });
    }

    private static Response<ServiceInstance> chosen(ServiceInstance instance, ServiceInstanceListSupplier supplier) {
        if (supplier instanceof SelectedInstanceCallback callback) {
            callback.selectedServiceInstance(instance);
        }
        return new DefaultResponse(instance);
    }

    private Mono<Response<ServiceInstance>> ask(RemoteCall call, Request request, int asksLeft) {
        return balancer.choose(request)
                .flatMap(pick -> asksLeft > 1 && pick.hasServer() && call.avoids(Instances.addressOf(pick.getServer()))
                        ? ask(call, request, asksLeft - 1)
                        : Mono.just(pick));
    }
}
