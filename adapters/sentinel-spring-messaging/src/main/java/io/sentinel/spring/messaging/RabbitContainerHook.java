package io.sentinel.spring.messaging;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.exception.MessageRejectedWhileStoppingException;
import org.springframework.amqp.support.AmqpHeaders;

/**
 * The outer hook of one RabbitMQ container: the first advice in its chain, so that a retry advice does not see a message
 * being given back. Waiting takes no effort, as the connection's own threads send its heartbeats.
 */
final class RabbitContainerHook implements MethodInterceptor {

    private static final String PREFIX = "rabbit:";

    private final MessageGuard guard;
    private final AbstractMessageListenerContainer container;

    /** The tags of the consumers that gave a message back while the container was stopping. */
    private final Set<String> stopped = ConcurrentHashMap.newKeySet();

    /** For a transactional container, whose refused message goes back to the queue and then to any of its consumers. */
    private final WaitState sharedState = new WaitState();

    private RabbitContainerHook(MessageGuard guard, AbstractMessageListenerContainer container) {
        this.guard = guard;
        this.container = container;
    }

    /** The container must not have been started. */
    static void install(MessageGuard guard, AbstractMessageListenerContainer container) {
        Advice[] own = Fields.require(container, "adviceChain", Advice[].class);
        container.setAdviceChain(Stream.concat(Stream.of(new RabbitContainerHook(guard, container)), Stream.of(own))
                .toArray(Advice[]::new));
        // A container that is already initialized reads its chain again only after this.
        container.shutdown();
        guard.declare(PREFIX, container.getQueueNames());
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Object data = call.getArguments()[1];
        List<?> messages = data instanceof List<?> batch ? batch : List.of(data);
        if (messages.isEmpty()) {
            return call.proceed();
        }
        Delivery delivery = new Messages((Channel) call.getArguments()[0], messages);
        String consumer = String.valueOf(
                ((Message) messages.get(0)).getMessageProperties().getConsumerTag());
        if (container.isActive()) {
            if (!stopped.isEmpty()) {
                stopped.clear();
            }
        } else if (stopped.contains(consumer)) {
            // A stopping container works through its prefetched messages, which must not overtake the one given back.
            throw new MessageRejectedWhileStoppingException();
        }
        Object result = delivery.enclose(call::proceed);
        if (!delivery.isGivenBack()) {
            return result;
        }
        if (!container.isActive()) {
            stopped.add(consumer);
        }
        if (!delivery.isConsuming()) {
            throw new MessageRejectedWhileStoppingException();
        }
        throw new ImmediateRequeueAmqpException("Sentinel gave a message back, and it will be delivered again");
    }

    private final class Messages extends Delivery {

        private final Channel channel;
        private final SortedMap<String, Integer> weights = new TreeMap<>();

        Messages(Channel channel, List<?> messages) {
            super(RabbitContainerHook.this.guard, container.isChannelTransacted() ? sharedState : new WaitState());
            this.channel = channel;
            for (Object each : messages) {
                Message message = (Message) each;
                weights.merge(
                        PREFIX + message.getMessageProperties().getConsumerQueue(), sizeOf(message), Integer::sum);
            }
        }

        /** A producer may pack many messages into one. Each then takes four bytes at least, whatever the header claims. */
        private static int sizeOf(Message message) {
            Map<String, Object> headers = message.getMessageProperties().getHeaders();
            return headers.containsKey(MessageProperties.SPRING_BATCH_FORMAT)
                            && headers.get(AmqpHeaders.BATCH_SIZE) instanceof Integer size
                    ? Math.max(1, Math.min(size, message.getBody().length / Integer.BYTES))
                    : 1;
        }

        @Override
        SortedMap<String, Integer> weights() {
            return weights;
        }

        /** When a channel closes, the broker requeues its messages by itself. */
        @Override
        boolean isConsuming() {
            return container.isActive() && (channel.isOpen() || !canGiveBack());
        }

        @Override
        boolean isTransactional() {
            return container.isChannelTransacted();
        }

        @Override
        boolean canGiveBack() {
            return container.getAcknowledgeMode() != AcknowledgeMode.NONE;
        }
    }
}
