package io.sentinel.dubbo;

import io.netty.channel.Channel;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.apache.dubbo.common.stream.StreamObserver;
import org.jspecify.annotations.Nullable;

/**
 * Learns how a provider's stream ends. Dubbo tells nobody that a stream's connection was lost, and an entry that missed
 * it would never end, so this needs the Netty channel that Dubbo keeps private.
 */
interface StreamEnd {

    /** Whether this is the observer that Triple gives to a provider's method. */
    boolean knows(StreamObserver<?> responses);

    /**
     * Calls {@code closed} with the stream's error, or null, when the provider closes it.
     *
     * @return the stream's channel; null, with nothing done, if it has none
     */
    @Nullable
    Channel listen(StreamObserver<?> responses, Consumer<@Nullable Throwable> closed) throws IllegalAccessException;

    /** Null, with a warning, if this release of Dubbo has no such field. */
    static @Nullable Field field(String type, String name) {
        try {
            Field field = Class.forName(type, false, StreamObserver.class.getClassLoader())
                    .getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException | RuntimeException e) {
            System.getLogger("io.sentinel")
                    .log(Level.WARNING, "With this Dubbo, a stream's entry ends when its method returns: " + e);
            return null;
        }
    }
}
