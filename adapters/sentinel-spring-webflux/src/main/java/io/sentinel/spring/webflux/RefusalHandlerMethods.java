package io.sentinel.spring.webflux;

import io.sentinel.block.BlockException;
import io.sentinel.spring.http.RefusalMethod;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.http.MediaType;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.accept.HeaderContentTypeResolver;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.InvocableHandlerMethod;
import org.springframework.web.reactive.result.method.annotation.ContinuationHandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ModelMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.PathVariableMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.PrincipalMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestAttributeMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestHeaderMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestParamMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ServerWebExchangeMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.WebSessionMethodArgumentResolver;
import org.springframework.web.server.NotAcceptableStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Runs the {@code @ExceptionHandler} methods that name {@link BlockException} or a subclass, and no others. Spring's own
 * search stops at the first class with any match, so there a catch-all would hide them.
 */
final class RefusalHandlerMethods {

    private final List<ControllerAdviceBean> advice;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> methods = new ConcurrentHashMap<>();
    private final List<HandlerMethodArgumentResolver> arguments;

    RefusalHandlerMethods(ApplicationContext application) {
        this.advice = ControllerAdviceBean.findAnnotatedBeans(application).stream()
                .filter(each -> each.getBeanType() != null && each.getBeanType() != RefusalAdvice.class)
                .toList();
        ReactiveAdapterRegistry types = ReactiveAdapterRegistry.getSharedInstance();
        this.arguments = List.of(
                new RequestHeaderMethodArgumentResolver(null, types),
                new RequestParamMethodArgumentResolver(null, types, false),
                new RequestAttributeMethodArgumentResolver(null, types),
                new PathVariableMethodArgumentResolver(null, types),
                new ModelMethodArgumentResolver(types),
                new ServerWebExchangeMethodArgumentResolver(types),
                new PrincipalMethodArgumentResolver(types),
                new WebSessionMethodArgumentResolver(types),
                new ContinuationHandlerMethodArgumentResolver());
    }

    /** Null if there is no such method, in the request's controller or in advice that applies to it. */
    @Nullable
    Mono<HandlerResult> answer(ServerWebExchange exchange, BlockException refusal) {
        HandlerMethod route =
                exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE) instanceof HandlerMethod annotated
                        ? annotated.createWithResolvedBean()
                        : null;
        Class<?> controller = route == null ? null : route.getBeanType();
        Mono<HandlerResult> answer =
                route == null ? null : answerIn(route.getBeanType(), route::getBean, exchange, refusal, route);
        for (ControllerAdviceBean each : advice) {
            if (answer == null && each.isApplicableToBeanType(controller)) {
                answer = answerIn(
                        Objects.requireNonNull(each.getBeanType()), each::resolveBean, exchange, refusal, route);
            }
        }
        return answer;
    }

    private @Nullable Mono<HandlerResult> answerIn(
            Class<?> type,
            Supplier<Object> bean,
            ServerWebExchange exchange,
            BlockException refusal,
            @Nullable HandlerMethod route) {
        ExceptionHandlerMethodResolver declared = methods.computeIfAbsent(type, ExceptionHandlerMethodResolver::new);
        RefusalMethod best = RefusalMethod.in(declared, refusal, acceptedBy(exchange));
        if (best == null) {
            return null;
        }
        // What the route would have produced says nothing about its refusal.
        exchange.getAttributes()
                .compute(
                        HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE,
                        (key, routes) -> best.produces().isEmpty() ? null : best.produces());
        exchange.getResponse().getHeaders().clearContentHeaders();
        InvocableHandlerMethod method = new InvocableHandlerMethod(bean.get(), best.method());
        method.setArgumentResolvers(arguments);
        return method.invoke(
                exchange, new BindingContext(), route == null ? new Object[] {refusal} : new Object[] {refusal, route});
    }

    private static List<MediaType> acceptedBy(ServerWebExchange exchange) {
        try {
            return new HeaderContentTypeResolver().resolveMediaTypes(exchange);
        } catch (NotAcceptableStatusException unreadable) {
            return List.of(MediaType.ALL);
        }
    }
}
