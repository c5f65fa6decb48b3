package io.sentinel.spring.messaging;

import java.util.function.Supplier;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.cloud.stream.binder.AbstractMessageChannelBinder;
import org.springframework.cloud.stream.binder.Binder;
import org.springframework.cloud.stream.binder.DefaultBinderFactory;
import org.springframework.cloud.stream.config.ConsumerEndpointCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.integration.core.MessageProducer;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;

/**
 * Guards the input bindings of Spring Cloud Stream's Kafka and Rabbit binders. Declare it as a bean, and for Kafka also
 * a {@link KafkaListenerGuard}.
 *
 * <p>The inner hook lies between a binding's endpoint and its input channel, and so within the binder's retries. A
 * binder accepts only one customizer bean, which is left to the application.
 */
public final class StreamBindingGuard implements DefaultBinderFactory.Listener {

    private final Supplier<MessageGuard> guard;

    /** The guard is not asked for until a binding is made. Stream needs this bean before any properties are bound. */
    public StreamBindingGuard(Supplier<MessageGuard> guard) {
        this.guard = guard;
    }

    @Override
    @SuppressWarnings("unchecked")
    public void afterBinderContextInitialized(String name, ConfigurableApplicationContext binderContext) {
        MessageGuard.tryToGuard("the binder " + name, () -> {
            if (binderContext.getBean(Binder.class) instanceof AbstractMessageChannelBinder<?, ?, ?> binder) {
                ConsumerEndpointCustomizer<MessageProducer> own =
                        Fields.require(binder, "consumerCustomizer", ConsumerEndpointCustomizer.class);
                binder.setConsumerEndpointCustomizer((MessageProducer endpoint, String destination, String group) -> {
                    own.configure(endpoint, destination, group);
                    MessageGuard.tryToGuard(destination, () -> hook(endpoint));
                });
            }
        });
    }

    private void hook(MessageProducer endpoint) {
        String type = endpoint.getClass().getName();
        boolean rabbit = type.startsWith("org.springframework.integration.amqp.");
        MessageChannel input = endpoint.getOutputChannel();
        if (input != null && (rabbit || type.startsWith("org.springframework.integration.kafka."))) {
            endpoint.setOutputChannel(new GuardedChannel(input));
            if (rabbit) {
                Rabbit.hook(guard.get(), Fields.require(endpoint, "messageListenerContainer", Object.class));
            }
        }
    }

    /** Loaded only where Spring AMQP is present. */
    private static final class Rabbit {

        static void hook(MessageGuard guard, Object container) {
            if (container instanceof AbstractMessageListenerContainer queues) {
                RabbitContainerHook.install(guard, queues);
            }
        }
    }

    private record GuardedChannel(MessageChannel input) implements MessageChannel {

        @Override
        public boolean send(Message<?> message, long timeout) {
            Delivery delivery = Delivery.current();
            if (delivery == null) {
                return input.send(message, timeout);
            }
            try {
                return !Boolean.FALSE.equals(delivery.run(() -> input.send(message, timeout)));
            } catch (Throwable thrown) {
                throw GuardedChannel.<RuntimeException>asItIs(thrown);
            }
        }

        // Whatever the channel threw, the binder must see the same.
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        private static <T extends Throwable> T asItIs(Throwable thrown) throws T {
            throw (T) thrown;
        }
    }
}
