package io.sentinel.spring.messaging;

import java.util.Objects;
import java.util.function.Supplier;
import org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;

/** Guards {@code @RocketMQMessageListener} beans, as {@code rocketmq:<topic>}. Declare it as a static bean. */
public final class RocketMqListenerGuard
        implements BeanPostProcessor,
                ApplicationContextAware,
                SmartInitializingSingleton,
                ApplicationListener<ContextClosedEvent> {

    private final Supplier<MessageGuard> guard;
    private @Nullable ApplicationContext context;
    private volatile boolean closing;

    /** The guard is not asked for until all beans exist, since a post-processor is made before the engine. */
    public RocketMqListenerGuard(Supplier<MessageGuard> guard) {
        this.guard = guard;
    }

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof DefaultRocketMQListenerContainer container) {
            MessageGuard.tryToGuard(name, () -> new RocketMqConsumerHook(guard, container, () -> closing).install());
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Objects.requireNonNull(context)
                .getBeanProvider(DefaultRocketMQListenerContainer.class)
                .forEach(container -> guard.get().declare(RocketMqConsumerHook.PREFIX, container.getTopic()));
    }

    /** A container gives no sign that it is stopping until its time for running listeners is up, and it interrupts them. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            closing = true;
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
