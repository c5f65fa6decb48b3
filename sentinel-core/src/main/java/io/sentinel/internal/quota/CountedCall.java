package io.sentinel.internal.quota;

import io.sentinel.spi.Call;
import io.sentinel.spi.Caller;
import io.sentinel.spi.Priority;
import io.sentinel.spi.RequestParts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call as a quota sees it. Its resource is the quota's own, which is what gives all paths and resources one count.
 *
 * @param request that of the call, or of the request that it is made within
 * @param limits those of the caller's plan; empty until that is known
 */
record CountedCall(Call call, String resource, RequestParts request, List<QuotaSpec.PlanLimit> limits, long nanos)
        implements Call {

    /** The same call at a later time. It has no request, which may be gone by then. */
    CountedCall at(long now) {
        return new CountedCall(call, resource, RequestParts.NONE, limits, now);
    }

    @Override
    public Caller caller() {
        return call.caller();
    }

    @Override
    public int count() {
        return call.count();
    }

    @Override
    public boolean inbound() {
        return call.inbound();
    }

    @Override
    public boolean prioritized() {
        return call.prioritized();
    }

    @Override
    public boolean mayOverdraw() {
        return call.mayOverdraw();
    }

    @Override
    public Priority priority() {
        return call.priority();
    }

    @Override
    public int argumentCount() {
        return call.argumentCount();
    }

    @Override
    public @Nullable Object argument(int index) {
        return call.argument(index);
    }
}
