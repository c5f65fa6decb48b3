package io.sentinel.spring.webmvc;

import io.sentinel.block.BlockException;
import io.sentinel.spring.http.RefusalMethod;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.http.MediaType;
import org.springframework.web.HttpMediaTypeNotAcceptableException;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.ServletInvocableHandlerMethod;

/**
 * Runs the {@code @ExceptionHandler} methods that name {@link BlockException} or a subclass, and no others. Spring's own
 * search stops at the first class with any match, so there a catch-all in an earlier advice would hide them.
 */
final class RefusalHandlerMethods extends ExceptionHandlerExceptionResolver {

    private final Map<ControllerAdviceBean, ExceptionHandlerMethodResolver> advice;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> controllers = new ConcurrentHashMap<>();

    private RefusalHandlerMethods(ExceptionHandlerExceptionResolver original) {
        this.advice = original.getExceptionHandlerAdviceCache();
        setContentNegotiationManager(original.getContentNegotiationManager());
        setArgumentResolvers(
                Objects.requireNonNull(original.getArgumentResolvers()).getResolvers());
        setReturnValueHandlers(
                Objects.requireNonNull(original.getReturnValueHandlers()).getHandlers());
    }

    /** One for each resolver of annotated methods that {@code resolver} is or holds. */
    static Stream<RefusalHandlerMethods> within(HandlerExceptionResolver resolver) {
        if (resolver instanceof HandlerExceptionResolverComposite composite) {
            return composite.getExceptionResolvers().stream().flatMap(RefusalHandlerMethods::within);
        }
        return resolver instanceof ExceptionHandlerExceptionResolver annotated
                ? Stream.of(new RefusalHandlerMethods(annotated))
                : Stream.empty();
    }

    @Override
    protected boolean hasGlobalExceptionHandlers() {
        return !advice.isEmpty();
    }

    @Override
    protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
            @Nullable HandlerMethod route, Exception refusal, ServletWebRequest request) {
        return find(route, declared -> {
            RefusalMethod best = RefusalMethod.in(declared, refusal, acceptedBy(request));
            if (best != null && !best.produces().isEmpty()) {
                request.getRequest().setAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE, best.produces());
            }
            return best;
        });
    }

    /** Overrides the method that Spring 6.1 has in place of the one above. */
    @SuppressWarnings("ProtectedMembersInFinalClass")
    protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
            @Nullable HandlerMethod route, Exception refusal) {
        return find(route, declared -> RefusalMethod.in(declared, refusal, List.of(MediaType.ALL)));
    }

    private @Nullable ServletInvocableHandlerMethod find(
            @Nullable HandlerMethod route, Function<ExceptionHandlerMethodResolver, @Nullable RefusalMethod> select) {
        Class<?> controller = null;
        if (route != null) {
            RefusalMethod own =
                    select.apply(controllers.computeIfAbsent(route.getBeanType(), ExceptionHandlerMethodResolver::new));
            if (own != null) {
                return new ServletInvocableHandlerMethod(route.getBean(), own.method());
            }
            controller = AopUtils.getTargetClass(route.getBean());
        }
        for (Map.Entry<ControllerAdviceBean, ExceptionHandlerMethodResolver> each : advice.entrySet()) {
            RefusalMethod shared =
                    each.getKey().isApplicableToBeanType(controller) ? select.apply(each.getValue()) : null;
            if (shared != null) {
                return new ServletInvocableHandlerMethod(each.getKey().resolveBean(), shared.method());
            }
        }
        return null;
    }

    private List<MediaType> acceptedBy(ServletWebRequest request) {
        try {
            return getContentNegotiationManager().resolveMediaTypes(request);
        } catch (HttpMediaTypeNotAcceptableException e) {
            return List.of(MediaType.ALL);
        }
    }
}
