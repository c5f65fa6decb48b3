package io.sentinel.datasource.nacos;

import com.alibaba.nacos.api.config.ConfigService;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.ExecutorService;

/**
 * Ends the thread that a 2.x client forgets when it shuts down. It would keep the application's class loader alive, once
 * for each restart in the same JVM. The client offers no way to reach it.
 */
final class ListenerThreads {

    private ListenerThreads() {}

    static void end(ConfigService client) {
        try {
            Map<?, ?> executors = (Map<?, ?>) field(field(field(client, "worker"), "agent"), "multiTaskExecutor");
            executors.values().forEach(executor -> ((ExecutorService) executor).shutdown());
        } catch (ReflectiveOperationException | RuntimeException e) {
            // Other releases are built otherwise, and at worst an idle daemon thread stays.
            System.getLogger(ListenerThreads.class.getName())
                    .log(Level.DEBUG, "The client's threads are left to it", e);
        }
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
