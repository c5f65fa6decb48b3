package io.sentinel.autoconfigure.observe;

import io.sentinel.spring.http.FormLogins;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.observe.KnownResources;
import io.sentinel.spring.webmvc.RouteGuard;
import jakarta.servlet.ServletContext;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** The routes of Spring MVC, if they are guarded. */
record WebMvcRoutes(ListableBeanFactory beans) implements KnownResources {

    @Override
    public Collection<String> names() {
        if (beans.getBeanProvider(RouteGuard.class).getIfAvailable() == null) {
            return List.of();
        }
        RouteList routes = new RouteList(
                beans.getBean(RouteNames.class),
                beans.getBean(ServletContext.class).getContextPath());
        for (HandlerMapping mapping : beans.getBeanProvider(HandlerMapping.class)) {
            if (mapping instanceof RequestMappingInfoHandlerMapping annotated) {
                annotated
                        .getHandlerMethods()
                        .forEach((info, handler) -> routes.add(
                                info.getPatternValues(),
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
