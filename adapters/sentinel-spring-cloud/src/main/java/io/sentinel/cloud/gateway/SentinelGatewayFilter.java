package io.sentinel.cloud.gateway;

import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.ResourceTypeConstants;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.RequestParts;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.webflux.BlockRequestHandler;
import io.sentinel.spring.webflux.ExchangeGuard;
import io.sentinel.spring.webflux.ExchangeOrigins;
import io.sentinel.spring.webflux.ExchangeParts;
import io.sentinel.spring.webflux.RefusalWriter;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Admits a request to its route and to each API group that has its path, all or none, and answers a refusal. It follows
 * the engine's API groups until it is closed.
 */
public final class SentinelGatewayFilter implements GlobalFilter, Ordered, AutoCloseable {

    private static final String CONTEXT_PREFIX = "sentinel_gateway_context$$route$$";

    /** Marks a request that is in, for when it is forwarded to another route. */
    private static final String ADMITTED = SentinelGatewayFilter.class.getName();

    private final Sentinel sentinel;
    private final ExchangeGuard guard;
    private final HttpOutcomes outcomes;
    private final ExchangeOrigins origins;
    private final RefusalWriter refusals;
    private final @Nullable BlockRequestHandler fallback;
    private final int order;
    private final ApiGroups groups;

    /** {@code fallback} takes the place of the writer's own handler, and gives way to {@link GatewayCallbackManager}'s. */
    public SentinelGatewayFilter(
            Sentinel sentinel,
            HttpOutcomes outcomes,
            ExchangeOrigins origins,
            RefusalWriter refusals,
            @Nullable BlockRequestHandler fallback,
            int order) {
        this.sentinel = sentinel;
        this.guard = new ExchangeGuard(sentinel, outcomes, ProxiedResponse.ADAPTER);
        this.outcomes = outcomes;
        this.origins = origins;
        this.refusals = refusals;
        this.fallback = fallback;
        this.order = order;
        this.groups = ApiGroups.following(sentinel);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        if (exchange.getAttribute(ADMITTED) != null) {
            return chain.filter(exchange);
        }
        Route route = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        String id = StringUtils.hasText(route.getId()) ? route.getId() : RouteNames.UNMATCHED;
        return guard.guard(exchange, id, requestFor(exchange, id), () -> proxy(exchange, id, chain))
                .onErrorResume(BlockException.class, refusal -> answer(exchange, refusal));
    }

    private EntryRequest requestFor(ServerWebExchange exchange, String routeId) {
        RequestParts parts = partsOf(exchange);
        String origin = origins.of(exchange, GatewayCallbackManager.originParser);
        EntryRequest request = inbound(routeId, parts).context(Context.of(CONTEXT_PREFIX + routeId, routeId, origin));
        for (String group : groups.matching(exchange.getRequest().getPath())) {
            if (!group.equals(routeId)) {
                request.and(inbound(group, parts));
            }
        }
        return request;
    }

    private static EntryRequest inbound(String resource, RequestParts parts) {
        return EntryRequest.of(resource)
                .type(EntryType.IN)
                .resourceType(ResourceTypeConstants.COMMON_API_GATEWAY)
                .parts(parts);
    }

    /** Gateway's predicates keep their variables apart from WebFlux's. */
    private static RequestParts partsOf(ServerWebExchange exchange) {
        RequestParts shared = new ExchangeParts(exchange);
        return (part, name) -> part == GatewayParamFlowItem.Part.PATH_VARIABLE
                ? ServerWebExchangeUtils.getUriTemplateVariables(exchange).get(name)
                : shared.read(part, name);
    }

    private Mono<Void> proxy(ServerWebExchange exchange, String routeId, GatewayFilterChain chain) {
        exchange.getAttributes().put(ADMITTED, routeId);
        return Mono.deferContextual(subscriber -> {
            Context context = ReactorContexts.get(subscriber);
            Entry entry = context == null ? null : context.getCurEntry();
            if (entry == null) {
                return chain.filter(exchange);
            }
            ProxiedResponse response = new ProxiedResponse(exchange, routeId, entry, outcomes);
            return chain.filter(exchange.mutate().response(response).build())
                    .doOnError(BlockException.class, byALaterFilter -> entry.end(Outcome.IGNORED))
                    .doOnSuccess(done -> response.ignoreIfRefused());
        });
    }

    private Mono<Void> answer(ServerWebExchange exchange, BlockException refusal) {
        BlockRequestHandler managed = GatewayCallbackManager.blockHandler;
        return exchange.getResponse().isCommitted()
                ? Mono.error(refusal)
                : refusals.write(exchange, refusal, managed != null ? managed : fallback);
    }

    /** The response that the application's beans and properties give to a refusal. */
    Mono<ServerResponse> responseTo(ServerWebExchange exchange, BlockException refusal) {
        return refusals.responseTo(exchange, refusal, fallback);
    }

    @Override
    public int getOrder() {
        return order;
    }

    @Override
    public void close() {
        sentinel.extensions().removeListener(groups);
    }
}
