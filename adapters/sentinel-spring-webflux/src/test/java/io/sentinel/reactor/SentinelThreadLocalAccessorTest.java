package io.sentinel.reactor;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.ThreadLocalAccessor;
import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.spring.internal.ContextCarrier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SentinelThreadLocalAccessorTest {

    private final ContextSnapshotFactory snapshots =
            ContextSnapshotFactory.builder().clearMissing(true).build();

    @Test
    void aTaskHasItsSubmittersContextAndLeavesNoneBehind() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Context job = Context.of("job", "app");
        try (Scope scope = job.open()) {
            Callable<Context> task = Context::current;

            assertThat(pool.submit(snapshots.captureAll().wrap(task)).get()).isEqualTo(job);
            assertThat(pool.submit(task).get()).isNull();
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void anEmptySnapshotHidesTheThreadsEntryOnlyWhileItIsOpen() {
        ContextSnapshot empty = snapshots.captureAll();
        try (Sentinel sentinel = Sentinel.builder().build();
                Scope scope = Context.of("job", "app").open();
                Entry entry = sentinel.entry("a")) {
            try (ContextSnapshot.Scope cleared = empty.setThreadLocals()) {
                assertThat(Context.current().getOrigin()).isEmpty();
                assertThat(Context.current().getCurEntry()).isNull();
            }
            assertThat(Context.current().getOrigin()).isEqualTo("app");
            assertThat(Context.current().getCurEntry()).isSameAs(entry);
        }
    }

    @Test
    void itWorksWithoutReactorOrSpring() throws Exception {
        URL[] jars = Stream.of(
                        SentinelThreadLocalAccessor.class,
                        ContextCarrier.class,
                        Context.class,
                        ThreadLocalAccessor.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader bare = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = bare.loadClass(ThreadLocalAccessor.class.getName());
            Object accessor = ServiceLoader.load(type, bare).findFirst().orElseThrow();
            Class<?> context = bare.loadClass(Context.class.getName());
            Object job = context.getMethod("of", String.class, String.class).invoke(null, "job", "app");
            Object captured;
            try (AutoCloseable scope = (AutoCloseable) context.getMethod("open").invoke(job)) {
                captured = type.getMethod("getValue").invoke(accessor);
            }

            type.getMethod("setValue", Object.class).invoke(accessor, captured);
            assertThat(context.getMethod("current").invoke(null)).isEqualTo(job);
            type.getMethod("restore").invoke(accessor);
            assertThat(context.getMethod("current").invoke(null)).isNull();
        }
    }
}
