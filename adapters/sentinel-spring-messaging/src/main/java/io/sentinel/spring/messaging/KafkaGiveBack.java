package io.sentinel.spring.messaging;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedRuntimeException;
import org.springframework.kafka.KafkaException;

/**
 * Gives a record, and those fetched after it, back to Kafka. The listener's hook throws, which keeps the container from
 * committing them. This advice on the container's error handler and rollback processor then seeks back to them, and
 * does not call the application's handler, so no retry is used and nothing goes to a dead-letter topic.
 */
final class KafkaGiveBack implements MethodInterceptor {

    private static final Set<String> OF_ERROR_HANDLER =
            Set.of("handleRemaining", "handleBatch", "handleBatchAndReturnRemaining");
    private static final Set<String> OF_ROLLBACK_PROCESSOR = Set.of("process", "processBatch");

    private final PollLoop loop;
    private boolean underWay;

    KafkaGiveBack(PollLoop loop) {
        this.loop = loop;
    }

    /** Returns what the listener's hook must throw. */
    RuntimeException begin() {
        underWay = true;
        return new RecordGivenBackException();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        String method = call.getMethod().getName();
        Object[] arguments = call.getArguments();
        if (underWay && method.equals("seeksAfterHandling")) {
            // Only then does the container pass on all the records that it has not handled.
            return true;
        }
        if (OF_ROLLBACK_PROCESSOR.contains(method) && isGiveBack(arguments[arguments.length - 3])) {
            seekTo(arguments[0]);
            return null;
        }
        if (!OF_ERROR_HANDLER.contains(method)) {
            return call.proceed();
        }
        if (!isGiveBack(arguments[0])) {
            try {
                return proceedToHandler(call);
            } catch (Escape duringRetry) {
                // The batch is given back after all.
            }
        }
        seekTo(arguments[1]);
        // If a handler returns, the container commits the record.
        throw new RecordGivenBackException();
    }

    /** A batch's handler may run the listener again by itself, and would count a give-back as a failed attempt. */
    private @Nullable Object proceedToHandler(MethodInvocation call) throws Throwable {
        Object[] arguments = call.getArguments();
        if (arguments[arguments.length - 1] instanceof Runnable listener) {
            arguments[arguments.length - 1] = (Runnable) () -> {
                try {
                    listener.run();
                } catch (RuntimeException thrown) {
                    if (isGiveBack(thrown)) {
                        throw new Escape();
                    }
                    throw thrown;
                }
            };
        }
        return call.proceed();
    }

    private static boolean isGiveBack(@Nullable Object thrown) {
        return thrown instanceof NestedRuntimeException nested && nested.contains(RecordGivenBackException.class);
    }

    /** A partition that has gone to another consumer is read there from its committed offset. */
    private void seekTo(Object records) {
        underWay = false;
        Map<TopicPartition, Long> first = new HashMap<>();
        for (ConsumerRecord<?, ?> record : recordsIn(records)) {
            first.merge(new TopicPartition(record.topic(), record.partition()), record.offset(), Math::min);
        }
        first.keySet().retainAll(loop.consumer().assignment());
        first.forEach((partition, offset) -> {
            loop.consumer().seek(partition, offset);
            loop.forgetFrom(partition, offset);
        });
    }

    /** The container passes one record, a list of them, or the result of a poll. */
    static List<ConsumerRecord<?, ?>> recordsIn(Object data) {
        if (!(data instanceof Iterable<?> several)) {
            return List.of((ConsumerRecord<?, ?>) data);
        }
        List<ConsumerRecord<?, ?>> records = new ArrayList<>();
        several.forEach(record -> records.add((ConsumerRecord<?, ?>) record));
        return records;
    }

    /** The container logs it at the level that it names. */
    static final class RecordGivenBackException extends KafkaException {
        private static final long serialVersionUID = 1L;

        RecordGivenBackException() {
            super("Sentinel gave a waiting record back, and it will be delivered again", Level.DEBUG, null);
        }
    }

    /** Passes through the handler's retry loop, which catches every {@code Exception}. */
    private static final class Escape extends Error {
        private static final long serialVersionUID = 1L;
    }
}
