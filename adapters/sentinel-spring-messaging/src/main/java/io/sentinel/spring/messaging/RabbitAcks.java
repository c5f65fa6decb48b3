package io.sentinel.spring.messaging;

import com.rabbitmq.client.Channel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/**
 * Stands in for the channel of one delivery with manual acknowledgement, since a listener may settle a message and then
 * throw a refusal. A message is settled only once: the broker answers a second time by closing the channel.
 */
final class RabbitAcks implements InvocationHandler {

    private static final Set<String> SETTLING = Set.of("basicAck", "basicNack", "basicReject");

    private final Channel target;
    private final Set<Long> tags;
    private final NavigableSet<Long> unsettled;
    private volatile boolean rejected;

    RabbitAcks(Channel target, Collection<Long> tags) {
        this.target = target;
        this.tags = Set.copyOf(tags);
        this.unsettled = new ConcurrentSkipListSet<>(tags);
    }

    Object proxy() {
        return Proxy.newProxyInstance(target.getClass().getClassLoader(), ClassUtils.getAllInterfaces(target), this);
    }

    boolean isSettled() {
        return unsettled.isEmpty();
    }

    boolean isSentBack() {
        return rejected && isSettled();
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        String name = method.getName();
        if (name.equals("equals")) {
            // An application may collect the tags of several deliveries by their channel.
            return target.equals(targetOf(arguments[0]));
        }
        if (!SETTLING.contains(name)) {
            return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        }
        long tag = (Long) arguments[0];
        if (tags.contains(tag) && !unsettled.contains(tag)) {
            return null;
        }
        AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        boolean multiple = !name.equals("basicReject") && (Boolean) arguments[1];
        // With "multiple", the tag 0 stands for all.
        Set<Long> settled =
                unsettled.subSet(multiple ? 0 : tag, true, multiple && tag == 0 ? Long.MAX_VALUE : tag, true);
        if (!settled.isEmpty() && !name.equals("basicAck")) {
            rejected = true;
        }
        settled.clear();
        return null;
    }

    private static @Nullable Object targetOf(@Nullable Object channel) {
        return channel instanceof Proxy && Proxy.getInvocationHandler(channel) instanceof RabbitAcks other
                ? other.target
                : channel;
    }
}
