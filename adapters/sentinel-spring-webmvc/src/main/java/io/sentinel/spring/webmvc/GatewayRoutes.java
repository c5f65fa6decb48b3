package io.sentinel.spring.webmvc;

import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.ResourceTypeConstants;
import io.sentinel.spi.RequestParts;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.io.Resource;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.function.HandlerFilterFunction;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;

/** Makes the route ids and API groups of Gateway's MVC server resources. Declare it as a bean. */
public final class GatewayRoutes implements SmartInitializingSingleton {

    /** Gateway's name for a route's id, among the attributes of a request and of a router function. */
    static final String GATEWAY_ID = "GatewayServerMvc.gatewayRouteId";

    private static final String MATCHED_ID = GatewayRoutes.class.getName();

    private final Iterable<RouterFunctionMapping> mappings;
    private final Function<PathContainer, List<String>> groups;

    /**
     * @param mappings read once all beans are made
     * @param groups gives the names of the API groups that have a path
     */
    public GatewayRoutes(Iterable<RouterFunctionMapping> mappings, Function<PathContainer, List<String>> groups) {
        this.mappings = mappings;
        this.groups = groups;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (RouterFunctionMapping mapping : mappings) {
            RouterFunction<?> routes = mapping.getRouterFunction();
            if (routes != null) {
                mapping.setRouterFunction(new Identifying<>(routes, new NestedRoutes(routes)));
            }
        }
    }

    /** The ids of the routes that there are now. */
    public Set<String> ids() {
        Ids ids = new Ids(new LinkedHashSet<>());
        for (RouterFunctionMapping mapping : mappings) {
            RouterFunction<?> routes = mapping.getRouterFunction();
            if (routes != null) {
                routes.accept(ids);
            }
        }
        return ids.found();
    }

    /** The request's route id, if it has one, and its groups. Gateway's routes are functions, so other handlers have none. */
    Set<String> resourcesOf(HttpServletRequest request, @Nullable Object handler) {
        if (!(handler instanceof HandlerFunction)) {
            return Set.of();
        }
        Set<String> resources = new LinkedHashSet<>();
        if (request.getAttribute(MATCHED_ID) instanceof String id && StringUtils.hasText(id)) {
            resources.add(id);
        }
        resources.addAll(groups.apply(FilterGuard.pathOf(request)));
        return resources;
    }

    static EntryRequest inbound(String resource, RequestParts parts) {
        return EntryRequest.of(resource)
                .type(EntryType.IN)
                .resourceType(ResourceTypeConstants.COMMON_API_GATEWAY)
                .parts(parts);
    }

    /**
     * Notes which route matched. Gateway shows a route's id only while it tests that route's predicates, and again when
     * the handler runs, which is after admission. Routing stops at the first match, so the id that was showing when the
     * request was last used is the one.
     */
    private record Identifying<T extends ServerResponse>(RouterFunction<T> routes, NestedRoutes nested)
            implements RouterFunction<T> {

        @Override
        public Optional<HandlerFunction<T>> route(ServerRequest request) {
            Uses uses = new Uses(request);
            Optional<HandlerFunction<T>> handler = routes.route((ServerRequest) Proxy.newProxyInstance(
                    ServerRequest.class.getClassLoader(), new Class<?>[] {ServerRequest.class}, uses));
            // A catch-all of the application's never uses the request. Unlike Gateway's routes, it has no filter.
            boolean filtered =
                    handler.isPresent() && handler.get().getClass().getNestHost() == HandlerFilterFunction.class;
            Object id = filtered ? uses.lastId : null;
            request.servletRequest().setAttribute(MATCHED_ID, filtered && id == null ? nested.idOf(request) : id);
            return handler;
        }

        @Override
        public void accept(RouterFunctions.Visitor visitor) {
            routes.accept(visitor);
        }
    }

    private static final class Uses implements InvocationHandler {

        private final ServerRequest request;
        private @Nullable Object lastId;

        Uses(ServerRequest request) {
            this.request = request;
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            lastId = request.servletRequest().getAttribute(GATEWAY_ID);
            return AopUtils.invokeJoinpointUsingReflection(request, method, arguments);
        }
    }

    private record Ids(Set<String> found) implements RouterFunctions.Visitor {

        @Override
        public void attributes(Map<String, Object> attributes) {
            if (attributes.get(GATEWAY_ID) instanceof String id) {
                found.add(id);
            }
        }

        @Override
        public void startNested(RequestPredicate predicate) {}

        @Override
        public void endNested(RequestPredicate predicate) {}

        @Override
        public void route(RequestPredicate predicate, HandlerFunction<?> handler) {}

        @Override
        public void resources(Function<ServerRequest, Optional<Resource>> lookup) {}

        @Override
        public void unknown(RouterFunction<?> routes) {}
    }

    /** Keeps the request's proxy in a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.proxies().registerJdkProxy(ServerRequest.class);
            hints.reflection()
                    .registerType(
                            ServerRequest.class, org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS);
        }
    }
}
