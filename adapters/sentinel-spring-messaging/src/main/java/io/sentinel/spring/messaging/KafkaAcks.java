package io.sentinel.spring.messaging;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Stands in for the {@code Acknowledgment} of one delivery, since a listener may use it and then throw a refusal. Only
 * what the listener does on the consumer's thread is followed. Everything else is passed on as it is.
 */
final class KafkaAcks implements InvocationHandler {

    private final Acknowledgment target;
    private final boolean immediate;
    private final Thread consumerThread = Thread.currentThread();

    private boolean inListener;
    private boolean heldBack;
    private boolean committed;
    private boolean sentBack;
    private int committedIndex = -1;

    /** {@code immediate} says that an acknowledgement commits at once, and so cannot be held back unnoticed. */
    KafkaAcks(Acknowledgment target, boolean immediate) {
        this.target = target;
        this.immediate = immediate;
    }

    Object proxy() {
        return Proxy.newProxyInstance(
                Acknowledgment.class.getClassLoader(), new Class<?>[] {Acknowledgment.class}, this);
    }

    void listenerStarts() {
        inListener = true;
    }

    /** The acknowledgement of a refused run is dropped, or it would commit a record that still waits. */
    void listenerEnded(boolean refused) {
        boolean acknowledge = heldBack && !refused;
        inListener = false;
        heldBack = false;
        if (acknowledge) {
            target.acknowledge();
        }
    }

    boolean isCommitted() {
        return committed;
    }

    boolean isSentBack() {
        return sentBack;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        if (method.getName().equals("equals")) {
            return arguments[0] instanceof Proxy other && equals(Proxy.getInvocationHandler(other));
        }
        boolean followed = consumerThread.equals(Thread.currentThread()) && inListener;
        if (followed && method.getName().equals("acknowledge")) {
            acknowledge(arguments);
            return null;
        }
        Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        if (followed && method.getName().equals("nack")) {
            sentBack = true;
        }
        return result;
    }

    private void acknowledge(Object[] arguments) {
        if (arguments.length > 0) {
            // A batch that runs again acknowledges its first records again, which the container would reject.
            int index = (Integer) arguments[0];
            if (index < 0 || index > committedIndex) {
                target.acknowledge(index);
                committedIndex = index;
            }
        } else if (immediate) {
            target.acknowledge();
            committed = true;
        } else {
            heldBack = true;
        }
    }
}
