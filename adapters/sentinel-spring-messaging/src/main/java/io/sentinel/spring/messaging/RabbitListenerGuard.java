package io.sentinel.spring.messaging;

import org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistrar;
import org.springframework.amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter;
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

    @SuppressWarnings("unchecked")
    private <C extends AbstractMessageListenerContainer> void customize(
            AbstractRabbitListenerContainerFactory<C> factory) {
        ContainerCustomizer<C> own = (ContainerCustomizer<C>) Fields.read(factory, "containerCustomizer");
        factory.setContainerCustomizer(container -> {
            Object listener = container.getMessageListener();
            if (own != null) {
                own.configure(container);
            }
            if (listener instanceof MessagingMessageListenerAdapter) {
                MessageGuard.tryToGuard(container, () -> {
                    HandlerHook.install(listener, "handlerAdapter");
                    RabbitContainerHook.install(guard, container);
                });
            }
        });
    }
}
