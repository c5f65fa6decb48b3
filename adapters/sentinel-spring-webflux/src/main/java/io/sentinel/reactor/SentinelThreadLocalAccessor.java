package io.sentinel.reactor;

import io.micrometer.context.ThreadLocalAccessor;
import io.sentinel.Context;
import io.sentinel.Scope;
import io.sentinel.spring.internal.ContextCarrier;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Lets Micrometer's context propagation take the thread's {@link Context} to other threads, and between a thread and
 * Reactor's context. The library finds it by itself. It works without Reactor.
 */
public final class SentinelThreadLocalAccessor implements ThreadLocalAccessor<Object> {

    /** A scope restores more than a context can say: the entries under the current one, and the engine. */
    private static final ThreadLocal<Deque<Scope>> OPEN = ThreadLocal.withInitial(ArrayDeque::new);

    @Override
    public Object key() {
        return ContextCarrier.class;
    }

    @Override
    public @Nullable Object getValue() {
        Context current = Context.current();
        return current == null || (current.equals(Context.none()) && current.getCurEntry() == null)
                ? null
                : new ContextCarrier(current, null);
    }

    @Override
    public void setValue(Object value) {
        Context context = ((ContextCarrier) value).context;
        if (context == null) {
            setValue();
        } else {
            OPEN.get().push(context.open());
        }
    }

    @Override
    public void setValue() {
        OPEN.get()
                .push(Context.current() == null ? Scope.save() : Context.none().open());
    }

    @Override
    public void restore(Object previousValue) {
        restore();
    }

    @Override
    public void restore() {
        Scope scope = OPEN.get().poll();
        if (scope != null) {
            scope.close();
        }
    }
}
