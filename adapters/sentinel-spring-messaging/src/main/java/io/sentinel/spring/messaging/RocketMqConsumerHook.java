package io.sentinel.spring.messaging;

import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListener;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.impl.consumer.ProcessQueue;
import org.apache.rocketmq.common.ServiceState;
import org.apache.rocketmq.common.message.MessageAccessor;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer;
import org.jspecify.annotations.Nullable;

/**
 * Both hooks of one RocketMQ consumer, whose retries are the broker's. The container's own listener turns every
 * exception into "consume later", refusals too, so this one takes its place. A listener that the application has put
 * there, as is done to receive batches, is wrapped.
 */
@SuppressWarnings("deprecation") // The client has no other way to its process queues.
final class RocketMqConsumerHook {

    static final String PREFIX = "rocketmq:";

    private final Supplier<MessageGuard> guard;
    private final DefaultRocketMQListenerContainer container;
    private final DefaultMQPushConsumer consumer;
    private final BooleanSupplier closing;

    RocketMqConsumerHook(
            Supplier<MessageGuard> guard, DefaultRocketMQListenerContainer container, BooleanSupplier closing) {
        this.guard = guard;
        this.container = container;
        this.consumer = container.getConsumer();
        this.closing = closing;
    }

    void install() {
        MessageListener present = consumer.getMessageListener();
        if (present instanceof MessageListenerOrderly orderly) {
            consumer.registerMessageListener(guarded(orderly));
        } else if (present instanceof MessageListenerConcurrently concurrently) {
            consumer.registerMessageListener(guarded(concurrently));
        }
    }

    private MessageListenerConcurrently guarded(MessageListenerConcurrently listener) {
        return (messages, context) -> {
            try {
                // The client ignores the status of messages that were given back.
                boolean handled = consume(
                        listener,
                        messages,
                        context.getMessageQueue(),
                        () -> Failed.unless(
                                listener.consumeMessage(messages, context), ConsumeConcurrentlyStatus.CONSUME_SUCCESS));
                return handled ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS : ConsumeConcurrentlyStatus.RECONSUME_LATER;
            } catch (Failed failed) {
                if (isContainers(listener)) {
                    context.setDelayLevelWhenNextConsume(container.getDelayLevelWhenNextConsume());
                }
                return ConsumeConcurrentlyStatus.RECONSUME_LATER;
            }
        };
    }

    private MessageListenerOrderly guarded(MessageListenerOrderly listener) {
        return (messages, context) -> {
            AtomicReference<ConsumeOrderlyStatus> status = new AtomicReference<>(ConsumeOrderlyStatus.SUCCESS);
            try {
                if (consume(listener, messages, context.getMessageQueue(), () -> {
                    status.set(listener.consumeMessage(messages, context));
                    return Failed.unless(status.get(), ConsumeOrderlyStatus.SUCCESS, ConsumeOrderlyStatus.COMMIT);
                })) {
                    return status.get();
                }
                // This neither moves the offset nor counts as an attempt.
                context.setAutoCommit(false);
                return ConsumeOrderlyStatus.ROLLBACK;
            } catch (Failed failed) {
                if (isContainers(listener)) {
                    context.setSuspendCurrentQueueTimeMillis(container.getSuspendCurrentQueueTimeMillis());
                }
                return status.get() == ConsumeOrderlyStatus.ROLLBACK
                        ? ConsumeOrderlyStatus.ROLLBACK
                        : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
            }
        };
    }

    private static boolean isContainers(MessageListener listener) {
        return listener.getClass().getEnclosingClass() == DefaultRocketMQListenerContainer.class;
    }

    /** Returns false if the messages were given back. */
    private boolean consume(
            MessageListener listener, List<MessageExt> messages, MessageQueue queue, Delivery.Work ownListener)
            throws Failed {
        if (!isContainers(listener)) {
            return run(messages, queue, ownListener);
        }
        for (MessageExt message : messages) {
            if (!run(List.of(message), queue, () -> {
                container.handleMessage(message);
                return null;
            })) {
                return false;
            }
        }
        return true;
    }

    private boolean run(List<MessageExt> messages, MessageQueue queue, Delivery.Work listener) throws Failed {
        ProcessQueue fetched = consumer.getDefaultMQPushConsumerImpl()
                .getRebalanceImpl()
                .getProcessQueueTable()
                .get(queue);
        Delivery delivery = new Messages(messages, queue, fetched);
        try {
            delivery.run(listener);
        } catch (Failed failed) {
            throw failed;
        } catch (Throwable thrown) {
            MessageExt first = messages.get(0);
            MessageGuard.LOG.log(
                    System.Logger.Level.WARNING,
                    "The listener failed on message " + first.getMsgId() + " of topic " + first.getTopic() + ", after "
                            + first.getReconsumeTimes() + " earlier attempts",
                    thrown);
            throw new Failed();
        }
        if (delivery.isGivenBack()
                && fetched != null
                && !(consumer.getMessageListener() instanceof MessageListenerOrderly)) {
            // As in a rebalance: the client forgets what it has fetched of the queue, and leaves the offset as it is.
            // An orderly consumer rolls back instead, since it would not unlock a dropped queue when it stops.
            fetched.setDropped(true);
        }
        return !delivery.isGivenBack();
    }

    private final class Messages extends Delivery {

        private final List<MessageExt> messages;
        private final MessageQueue queue;

        /** Null if the queue has just been taken away, or if the broker hands out messages one by one (pop mode). */
        private final @Nullable ProcessQueue fetched;

        Messages(List<MessageExt> messages, MessageQueue queue, @Nullable ProcessQueue fetched) {
            super(RocketMqConsumerHook.this.guard.get(), new WaitState());
            this.messages = messages;
            this.queue = queue;
            this.fetched = fetched;
        }

        @Override
        SortedMap<String, Integer> weights() {
            return count(messages, message -> PREFIX + message.getTopic());
        }

        @Override
        boolean isConsuming() {
            return !closing.getAsBoolean()
                    && consumer.getDefaultMQPushConsumerImpl().getServiceState() != ServiceState.SHUTDOWN_ALREADY
                    && (fetched == null ? isPopped() : !fetched.isDropped());
        }

        private boolean isPopped() {
            return consumer.getDefaultMQPushConsumerImpl()
                    .getRebalanceImpl()
                    .getPopProcessQueueTable()
                    .containsKey(queue);
        }

        /** The client would count an attempt once the message is older than {@code consumeTimeout}. */
        @Override
        boolean keepWaiting() {
            String now = String.valueOf(System.currentTimeMillis());
            messages.forEach(message -> MessageAccessor.setConsumeStartTimeStamp(message, now));
            return isConsuming();
        }
    }

    /** The listener threw, or answered that it had failed. */
    private static final class Failed extends Exception {
        private static final long serialVersionUID = 1L;

        Failed() {
            super(null, null, false, false);
        }

        static Object unless(@Nullable Object status, Object... successes) throws Failed {
            if (status == null || !List.of(successes).contains(status)) {
                throw new Failed();
            }
            return status;
        }
    }
}
