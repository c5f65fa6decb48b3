package io.sentinel.spring.webmvc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.io.Resource;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;

/**
 * Finds the id of a Gateway route inside {@code RouterFunctions.nest}. There Gateway shows the id only to a copy of the
 * request that nobody else gets to see, so the predicates are tested once more, in their order.
 */
final class NestedRoutes {

    private static final String GATEWAY_FUNCTION =
            "org.springframework.cloud.gateway.server.mvc.handler.GatewayDelegatingRouterFunction";

    /** Ends with the last route that has an id, so it is empty unless one is nested. */
    private final List<Route> routes;

    NestedRoutes(RouterFunction<?> all) {
        Listing listing = new Listing();
        all.accept(listing);
        List<Route> found = listing.routes;
        while (!found.isEmpty() && found.get(found.size() - 1).id() == null) {
            found.remove(found.size() - 1);
        }
        this.routes = List.copyOf(found);
    }

    /** The id of the first route that takes a request which has been routed already; null if that has none. */
    @Nullable
    String idOf(ServerRequest request) {
        for (Route route : routes) {
            if (route.takes(request)) {
                return route.id();
            }
        }
        return null;
    }

    private record Route(
            List<RequestPredicate> nests,
            RequestPredicate predicate,
            @Nullable String id) {

        boolean takes(ServerRequest routed) {
            Map<String, Object> attributes = new HashMap<>(routed.attributes());
            attributes.remove(RouterFunctions.MATCHING_PATTERN_ATTRIBUTE);
            attributes.remove(RouterFunctions.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
            if (id != null) {
                // The Weight predicate reads it.
                attributes.put(GatewayRoutes.GATEWAY_ID, id);
            }
            Optional<ServerRequest> request = Optional.of((ServerRequest) Proxy.newProxyInstance(
                    ServerRequest.class.getClassLoader(),
                    new Class<?>[] {ServerRequest.class},
                    new WithAttributes(routed, attributes)));
            for (RequestPredicate nest : nests) {
                request = request.flatMap(nest::nest);
            }
            return request.filter(predicate::test).isPresent();
        }
    }

    /** Predicates write what they have matched to the attributes, which must stay as routing left them. */
    private record WithAttributes(ServerRequest request, Map<String, Object> attributes) implements InvocationHandler {

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            return switch (method.getName()) {
                case "attributes" -> attributes;
                case "attribute" -> Optional.ofNullable(attributes.get((String) arguments[0]));
                case "pathVariables" ->
                    attributes.getOrDefault(RouterFunctions.URI_TEMPLATE_VARIABLES_ATTRIBUTE, Map.of());
                default -> AopUtils.invokeJoinpointUsingReflection(request, method, arguments);
            };
        }
    }

    private static final class Listing implements RouterFunctions.Visitor {

        final List<Route> routes = new ArrayList<>();

        private final List<RequestPredicate> nests = new ArrayList<>();

        /** The latest id at each depth of Gateway's functions within each other. */
        private final Map<Long, String> ids = new HashMap<>();

        /** A visitor is told where attributes begin, but not where they end. Only the stack shows that. */
        private static long depth() {
            return StackWalker.getInstance()
                    .walk(frames -> frames.filter(frame -> frame.getClassName().equals(GATEWAY_FUNCTION))
                            .count());
        }

        @Override
        public void attributes(Map<String, Object> attributes) {
            long depth = depth();
            if (depth > 0 && attributes.get(GatewayRoutes.GATEWAY_ID) instanceof String id) {
                ids.put(depth, id);
            }
        }

        @Override
        public void startNested(RequestPredicate predicate) {
            nests.add(predicate);
        }

        @Override
        public void endNested(RequestPredicate predicate) {
            nests.remove(nests.size() - 1);
        }

        @Override
        public void route(RequestPredicate predicate, HandlerFunction<?> handler) {
            String id = ids.get(depth());
            // Gateway's routes outside a nest show their ids, and a refresh may replace them.
            if (id == null || !nests.isEmpty()) {
                routes.add(new Route(List.copyOf(nests), predicate, id));
            }
        }

        @Override
        public void resources(Function<ServerRequest, Optional<Resource>> lookup) {}

        @Override
        public void unknown(RouterFunction<?> other) {}
    }
}
