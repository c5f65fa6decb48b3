package io.sentinel.cloud.gateway;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.RequestParts;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;

/**
 * The parts of a request that has a Gateway route.
 *
 * @param routed those of the request as the route will leave it
 */
record RouteParts(ServerWebExchange sent, RequestParts routed, String routeId, RemovedKeys removedKeys)
        implements RequestParts {

    @Override
    public @Nullable String read(GatewayParamFlowItem.Part part, String name) {
        if (part == GatewayParamFlowItem.Part.PATH_VARIABLE) {
            // Gateway's predicates keep their variables apart from WebFlux's.
            return ServerWebExchangeUtils.getUriTemplateVariables(sent).get(name);
        }
        String value = routed.read(part, name);
        if (value == null
                && part == GatewayParamFlowItem.Part.HEADER
                && sent.getRequest().getHeaders().getFirst(name) != null) {
            removedKeys.note(routeId, name);
        }
        return value;
    }

    @Override
    public @Nullable String principal() {
        return routed.principal();
    }

    @Override
    public @Nullable String claim(String name) {
        return routed.claim(name);
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        return routed.unwrap(type);
    }
}
