package io.sentinel.reactor;

import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.spring.internal.ContextCarrier;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** Reads and writes Sentinel's {@link Context} in Reactor's. */
public final class ReactorContexts {

    private ReactorContexts() {}

    /** Null if the subscriber carries none. */
    public static @Nullable Context get(ContextView view) {
        ContextCarrier carrier = view.getOrDefault(ContextCarrier.class, null);
        return carrier == null ? null : carrier.context;
    }

    /** For {@code contextWrite}: the guarded calls upstream of it come from {@code context}. */
    public static reactor.util.context.Context put(reactor.util.context.Context target, @Nullable Context context) {
        return target.put(ContextCarrier.class, new ContextCarrier(context, attachment(target)));
    }

    /** For adapters: a {@link #put} of no context yet, with state of their own that later puts keep. */
    public static reactor.util.context.Context attach(reactor.util.context.Context target, Object attachment) {
        return target.put(ContextCarrier.class, new ContextCarrier(null, attachment));
    }

    /** For adapters: what was last {@linkplain #attach attached}, or null. */
    public static @Nullable Object attachment(ContextView view) {
        ContextCarrier carrier = view.getOrDefault(ContextCarrier.class, null);
        return carrier == null ? null : carrier.attachment;
    }

    /**
     * For adapters: changes the context of everything upstream of the nearest {@link #put}, also where that has already
     * subscribed. It does nothing if there was none.
     */
    public static void replace(ContextView view, Context context) {
        ContextCarrier carrier = view.getOrDefault(ContextCarrier.class, null);
        if (carrier != null) {
            carrier.context = context;
        }
    }

    /** Gives the request the subscriber's context, if it carries one. */
    public static EntryRequest inherit(ContextView view, EntryRequest request) {
        Context carried = get(view);
        return carried == null ? request : request.context(carried);
    }
}
