package io.sentinel;

import io.sentinel.internal.FaultLog;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.Priority;
import io.sentinel.spi.PriorityResolver;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Classes inbound calls: by the resolvers in order, and then by the header if one is named. */
final class PriorityResolvers {

    private static final List<Priority> CLASSES = List.of(Priority.values());

    private final FaultLog faults;
    private final List<PriorityResolver> resolvers = new CopyOnWriteArrayList<>();
    private volatile @Nullable String header;

    PriorityResolvers(FaultLog faults) {
        this.faults = faults;
    }

    void add(PriorityResolver resolver) {
        resolvers.add(resolver);
    }

    void setHeader(String name) {
        header = name;
    }

    @Nullable
    String header() {
        return header;
    }

    /** Sets the call's class if anything has one for it. */
    void classify(CallEntry call) {
        if (!resolvers.isEmpty()) {
            for (PriorityResolver resolver : resolvers) {
                if (ask(resolver, call)) {
                    return;
                }
            }
        }
        String name = header;
        if (name != null) {
            ask(each -> named(each.request().read(GatewayParamFlowItem.Part.HEADER, name)), call);
        }
    }

    private boolean ask(PriorityResolver resolver, CallEntry call) {
        try {
            Priority priority = resolve(resolver, call);
            if (priority != null) {
                call.setPriority(priority);
            }
            return priority != null;
        } catch (Throwable fault) {
            faults.report(resolver, fault);
            return false;
        }
    }

    /** The innermost resource is asked about first, so that an RPC method's class beats its interface's. */
    private static @Nullable Priority resolve(PriorityResolver resolver, CallEntry entry) {
        CallEntry inner = entry.inner();
        Priority priority = inner == null ? null : resolve(resolver, inner);
        return priority != null ? priority : resolver.resolve(entry);
    }

    /** An unknown value is no value: it is the client's text, and no reason to fail its request. */
    private static @Nullable Priority named(@Nullable String value) {
        if (value != null) {
            for (Priority priority : CLASSES) {
                if (priority.name().equalsIgnoreCase(value.strip())) {
                    return priority;
                }
            }
        }
        return null;
    }
}
