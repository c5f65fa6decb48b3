package io.sentinel.spring.messaging;

import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistrar;
import org.springframework.amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Guards {@code @RabbitListener} methods, as {@code rabbit:<queue>}. Declare it as a bean.
 *
 * <p>It adds to the customizer of each container factory. It does so just before the first container is made, when the
 * application has set its own.
 */
public final class RabbitListenerGuard implements RabbitListenerConfigurer {

    private final MessageGuard guard;
    private final ListableBeanFactory beans;

    public RabbitListenerGuard(MessageGuard guard, ListableBeanFactory beans) {
        this.guard = guard;
        this.beans = beans;
    }

    @Override
    public void configureRabbitListeners(RabbitListenerEndpointRegistrar registrar) {
        for (AbstractRabbitListenerContainerFactory<?> factory : beans.getBeansOfType(
                        AbstractRabbitListenerContainerFactory.class)
                .values()) {
            MessageGuard.tryToGuard(factory, () -> customize(factory));
        }
    }

    /** The customizer is a proxy because its method's parameter type differs between versions of Spring AMQP. */
    @SuppressWarnings("unchecked")
    private <C extends AbstractMessageListenerContainer> void customize(
            AbstractRabbitListenerContainerFactory<C> factory) {
        Object own = Fields.read(factory, "containerCustomizer");
        ProxyFactory customizer = new ProxyFactory(ContainerCustomizer.class, (MethodInterceptor) call -> {
            if (!call.getMethod().getName().equals("configure")) {
                return call.proceed();
            }
            AbstractMessageListenerContainer container = (AbstractMessageListenerContainer) call.getArguments()[0];
            // The application's customizer may wrap the listener, and may replace the advice chain.
            Object listener = container.getMessageListener();
            if (own != null) {
                call.proceed();
            }
            if (listener instanceof MessagingMessageListenerAdapter) {
                MessageGuard.tryToGuard(container.getListenerId(), () -> {
                    HandlerHook.install(listener, "handlerAdapter");
                    RabbitContainerHook.install(guard, container);
                });
            }
            return null;
        });
        customizer.setTarget(own == null ? this : own);
        factory.setContainerCustomizer((ContainerCustomizer<C>) customizer.getProxy());
    }
}
