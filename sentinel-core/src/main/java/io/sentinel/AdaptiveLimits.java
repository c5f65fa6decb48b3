package io.sentinel;

import io.sentinel.internal.Services;
import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.ResourceTable;
import io.sentinel.internal.overload.AdaptiveLimit;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.spi.ServerQueue;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The limits that an engine finds by itself. */
public final class AdaptiveLimits {

    private final Services services;
    private final ResourceTable resources;
    private final @Nullable AdaptiveLimit inbound;

    AdaptiveLimits(Services services, ResourceTable resources) {
        this.services = services;
        this.resources = resources;
        this.inbound = services.settings().adaptive() ? install(services, resources) : null;
    }

    private static AdaptiveLimit install(Services services, ResourceTable resources) {
        AdaptiveLimit limit = AdaptiveLimit.ofService(services.settings().maxResources(), () -> true);
        resources.change(policy -> policy.withExtension(
                chain -> chain.add(ChainBuilder.Stage.OVERLOAD, limit.inboundGuard("adaptive")::reserve)));
        return limit;
    }

    /** The limit on all inbound calls; empty unless the engine was built {@linkplain SentinelBuilder#adaptive adaptive}. */
    public Optional<AdaptiveStatus> inbound() {
        return Optional.ofNullable(inbound)
                .map(limit -> limit.status(services.clock().now()));
    }

    /**
     * Has the limit on inbound calls count the requests that wait for the server's threads, in place of any queue that
     * it watched before. It does nothing if there is no such limit. The starter does this for Tomcat.
     */
    public void watch(ServerQueue queue) {
        if (inbound != null) {
            inbound.watch(queue);
        }
    }

    /** The limit of the resource's adaptive concurrency rule, the lowest of several; empty if it has none. */
    public Optional<AdaptiveStatus> of(String resource) {
        long now = services.clock().now();
        return resources.guardsOf(resource).stream()
                .flatMap(guard -> guard.adaptiveStatus(now).stream())
                .min(Comparator.comparingInt(AdaptiveStatus::limit));
    }
}
