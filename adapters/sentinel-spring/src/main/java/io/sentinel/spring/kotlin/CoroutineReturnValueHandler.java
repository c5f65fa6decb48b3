package io.sentinel.spring.kotlin;

import io.sentinel.Context;
import io.sentinel.spring.internal.ContextCarrier;
import java.lang.reflect.Method;
import java.util.List;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandlerComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives the request's context to a Spring MVC controller that is a suspend function or returns a flow. MVC keeps the
 * context on the request's thread, which such a controller leaves when it first suspends. Put this before the other
 * handlers, which still do all the handling; the starter does.
 */
public final class CoroutineReturnValueHandler implements HandlerMethodReturnValueHandler {

    private final HandlerMethodReturnValueHandlerComposite others = new HandlerMethodReturnValueHandlerComposite();

    public CoroutineReturnValueHandler(List<? extends HandlerMethodReturnValueHandler> others) {
        this.others.addHandlers(others);
    }

    @Override
    public boolean supportsReturnType(MethodParameter returnType) {
        Method method = returnType.getMethod();
        return method != null
                && (KotlinDetector.isSuspendingFunction(method) || method.getReturnType() == Flow.class)
                && others.supportsReturnType(returnType);
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter returnType, ModelAndViewContainer view, NativeWebRequest request)
            throws Exception {
        Context context = Context.current();
        others.handleReturnValue(context == null ? value : carrying(context, value), returnType, view, request);
    }

    /** Spring has made a publisher of a suspend function, which starts when that is subscribed to. */
    private static @Nullable Object carrying(Context context, @Nullable Object value) {
        if (value instanceof Mono<?> mono) {
            return mono.contextWrite(all -> all.put(ContextCarrier.class, new ContextCarrier(context, null)));
        }
        if (value instanceof Flux<?> flux) {
            return flux.contextWrite(all -> all.put(ContextCarrier.class, new ContextCarrier(context, null)));
        }
        return value instanceof Flow<?> flow ? FlowKt.flowOn(flow, new SentinelContextElement(context)) : value;
    }
}
