package io.sentinel.spring.kotlin;

import io.sentinel.Context;
import io.sentinel.Scope;
import io.sentinel.spring.internal.ContextCarrier;
import java.util.Objects;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.reactor.ReactorContext;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Makes a {@link Context} the thread's context whenever a coroutine runs. The code of a guarded suspend function or flow
 * has one already. Immutable.
 *
 * <pre>{@code
 * withContext(SentinelContextElement(Context.of("messages", sender))) { prices.price(item) }
 * }</pre>
 */
public final class SentinelContextElement extends AbstractCoroutineContextElement
        implements ThreadContextElement<Scope> {

    private static final CoroutineContext.Key<SentinelContextElement> KEY = new CoroutineContext.Key<>() {};
    private static final boolean HAS_REACTOR = ClassUtils.isPresent(
            "kotlinx.coroutines.reactor.ReactorContext", SentinelContextElement.class.getClassLoader());

    private final Context context;

    public SentinelContextElement(Context context) {
        super(KEY);
        this.context = Objects.requireNonNull(context, "context");
    }

    /** An element for what {@code coroutine} {@linkplain #carriedBy carries}, or else for the thread's context. */
    public static SentinelContextElement from(CoroutineContext coroutine) {
        Context carried = carriedBy(coroutine);
        return new SentinelContextElement(
                carried != null ? carried : Objects.requireNonNullElse(Context.current(), Context.none()));
    }

    /** The context of the coroutine's element, or else the one in its Reactor context, where a controller has it. */
    public static @Nullable Context carriedBy(CoroutineContext coroutine) {
        SentinelContextElement element = coroutine.get(KEY);
        if (element != null) {
            return element.context;
        }
        return HAS_REACTOR ? InReactor.get(coroutine) : null;
    }

    /** Like {@code plus}, and also gives the context to the publishers that the coroutine awaits. */
    public CoroutineContext addTo(CoroutineContext coroutine) {
        return (HAS_REACTOR ? InReactor.put(coroutine, context) : coroutine).plus(this);
    }

    @Override
    public Scope updateThreadContext(CoroutineContext coroutine) {
        return context.open();
    }

    @Override
    public void restoreThreadContext(CoroutineContext coroutine, Scope before) {
        before.close();
    }

    @Override
    public String toString() {
        return "SentinelContextElement(" + context + ")";
    }

    /** A class of its own, as Reactor may be absent. */
    private static final class InReactor {

        private InReactor() {}

        static @Nullable Context get(CoroutineContext coroutine) {
            ContextCarrier carrier = subscribers(coroutine).getOrDefault(ContextCarrier.class, null);
            return carrier == null ? null : carrier.context;
        }

        static CoroutineContext put(CoroutineContext coroutine, Context context) {
            reactor.util.context.Context before = subscribers(coroutine);
            ContextCarrier outer = before.getOrDefault(ContextCarrier.class, null);
            ContextCarrier carrier = new ContextCarrier(context, outer == null ? null : outer.attachment);
            return coroutine.plus(new ReactorContext(before.put(ContextCarrier.class, carrier)));
        }

        private static reactor.util.context.Context subscribers(CoroutineContext coroutine) {
            ReactorContext element = coroutine.get(ReactorContext.Key);
            return element == null ? reactor.util.context.Context.empty() : element.getContext();
        }
    }
}
