package io.sentinel.spring.messaging;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareBatchMessageListener;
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
        Messages delivery = new Messages((Channel) call.getArguments()[0], call.getArguments()[1]);
        String consumer = String.valueOf(delivery.last().getMessageProperties().getConsumerTag());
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
        private final List<?> messages;
        private final boolean batchedByConsumer;

        Messages(Channel channel, Object data) {
            super(RabbitContainerHook.this.guard, container.isChannelTransacted() ? sharedState : new WaitState());
            this.channel = channel;
            this.batchedByConsumer = data instanceof List;
            this.messages = data instanceof List<?> batch ? batch : List.of(data);
        }

        Message last() {
            return (Message) messages.get(messages.size() - 1);
        }

        @Override
        SortedMap<String, Integer> weights() {
            if (!batchedByConsumer
                    && container.getMessageListener() instanceof ChannelAwareBatchMessageListener
                    && last().getMessageProperties().getHeaders().get(AmqpHeaders.BATCH_SIZE) instanceof Integer size) {
                // The producer packed these into one message. Each takes four bytes at least, whatever it claims.
                return weigh(resourceOf(last()), Math.max(1, Math.min(size, last().getBody().length / 4)));
            }
            return count(messages, message -> resourceOf((Message) message));
        }

        private static String resourceOf(Message message) {
            return PREFIX + message.getMessageProperties().getConsumerQueue();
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
