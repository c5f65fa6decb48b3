package io.sentinel.spring.messaging;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;

/**
 * The inner hook of {@code @KafkaListener} and {@code @RabbitListener}. It goes around their {@code HandlerAdapter},
 * which calls the annotated method, and so lies within the annotation's own error handler. Each library has a class of
 * that name, and Spring AMQP moved its own in 4.2, so this one names neither.
 */
final class HandlerHook implements MethodInterceptor {

    private HandlerHook() {}

    /** Hooks the handler in the named field of a listener, if it has one that is not hooked yet. */
    static synchronized void install(Object listener, String field) {
        Object handler = Fields.read(listener, field);
        if (handler != null && !AopUtils.isAopProxy(handler)) {
            ProxyFactory factory = new ProxyFactory(handler);
            factory.setProxyTargetClass(true);
            factory.addAdvice(new HandlerHook());
            Fields.write(listener, field, factory.getProxy(handler.getClass().getClassLoader()));
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Delivery delivery = Delivery.current();
        if (delivery == null || !call.getMethod().getName().equals("invoke")) {
            return call.proceed();
        }
        if (call.getArguments()[1] instanceof Object[] provided && provided.length > 0 && provided[0] != null) {
            delivery.narrowTo(provided[0]);
        }
        // An invocation can proceed only once, and a listener may have to run again.
        Object result = delivery.run(() -> AsyncResult.ifAsync(
                AopUtils.invokeJoinpointUsingReflection(call.getThis(), call.getMethod(), call.getArguments())));
        if (delivery.isGivenBack() || result == null) {
            return InvocationResults.empty(call.getMethod().getReturnType());
        }
        return result instanceof AsyncResult async ? async.forContainer() : result;
    }
}
