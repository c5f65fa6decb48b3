package io.sentinel.spring.messaging;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;

/**
 * Reads and makes the {@code InvocationResult} in which a handler wraps a listener's value: in Spring AMQP always, and
 * in Spring Kafka for {@code @KafkaHandler} methods. The class differs between the libraries and their versions.
 */
final class InvocationResults {

    /** The fields, in the order of the constructor's parameters. The first is the listener's value. */
    private static final List<String> KAFKA = List.of("result", "sendTo", "messageReturnType");

    private static final List<String> AMQP = List.of("returnValue", "sendTo", "returnType", "bean", "method");

    private InvocationResults() {}

    /** What a handler of this return type gives for a listener that returns nothing. */
    static @Nullable Object empty(Class<?> returnType) {
        return isWrapper(returnType) ? create(returnType, new Object[AMQP.size()]) : null;
    }

    static @Nullable Object valueOf(Object result) {
        return isWrapper(result.getClass())
                ? Fields.read(result, fieldsOf(result).get(0))
                : result;
    }

    static Object withValue(Object result, Object value) {
        if (!isWrapper(result.getClass())) {
            return value;
        }
        Object[] arguments =
                fieldsOf(result).stream().map(name -> Fields.read(result, name)).toArray();
        arguments[0] = value;
        return create(result.getClass(), arguments);
    }

    private static boolean isWrapper(Class<?> type) {
        return type.getName().startsWith("org.springframework.")
                && type.getName().endsWith(".adapter.InvocationResult");
    }

    private static List<String> fieldsOf(Object result) {
        return result.getClass().getName().startsWith("org.springframework.kafka.") ? KAFKA : AMQP;
    }

    private static Object create(Class<?> type, Object[] arguments) {
        return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), arguments);
    }
}
