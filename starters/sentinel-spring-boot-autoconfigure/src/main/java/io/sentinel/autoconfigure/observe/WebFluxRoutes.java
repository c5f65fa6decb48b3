package io.sentinel.autoconfigure.observe;

import io.sentinel.spring.http.FormLogins;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.observe.KnownResources;
import io.sentinel.spring.webflux.RouteGuard;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.context.ApplicationContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.function.server.RequestPredicate;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.support.RouterFunctionMapping;
import org.springframework.web.reactive.handler.AbstractUrlHandlerMapping;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;

/** The routes of WebFlux, if they are guarded. */
record WebFluxRoutes(ApplicationContext beans) implements KnownResources {

    @Override
    public Collection<String> names() {
        if (beans.getBeanProvider(RouteGuard.class).getIfAvailable() == null) {
            return List.of();
        }
        String basePath = beans.getEnvironment().getProperty("spring.webflux.base-path", "");
        RouteList routes = new RouteList(
                beans.getBean(RouteNames.class),
                basePath.strip().replaceFirst("^/*", "/").replaceFirst("/+$", ""));
        for (HandlerMapping mapping : beans.getBeanProvider(HandlerMapping.class)) {
            if (mapping instanceof RequestMappingInfoHandlerMapping annotated) {
                annotated
                        .getHandlerMethods()
                        .forEach((info, handler) -> routes.add(
                                info.getPatternsCondition().getPatterns(),
                                info.getMethodsCondition().getMethods(),
                                handler));
            } else if (mapping instanceof AbstractUrlHandlerMapping byUrl) {
                routes.add(byUrl.getHandlerMap().keySet(), Set.of(), null);
            } else if (mapping instanceof RouterFunctionMapping functional && functional.getRouterFunction() != null) {
                functional
                        .getRouterFunction()
                        .accept(routes.visitor(
                                RouterFunctions.Visitor.class,
                                RequestPredicates.Visitor.class,
                                (predicate, visitor) -> ((RequestPredicate) predicate).accept(visitor)));
            }
        }
        routes.add(beans.getBean(FormLogins.class).paths(), Set.of(), null);
        return routes.names();
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.proxies()
                    .registerJdkProxy(RouterFunctions.Visitor.class)
                    .registerJdkProxy(RequestPredicates.Visitor.class);
        }
    }
}
