package io.sentinel.internal.guard;

import io.sentinel.internal.limit.Limit;
import io.sentinel.internal.overload.AdaptiveCap;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import org.jspecify.annotations.Nullable;

/** The places of an adaptive concurrency rule. The found limit is asked first, so that it sees the whole demand. */
final class AdaptiveQuota implements Quota {
    private final Counters<AdaptiveCap> caps;
    private final Refusals refusals;

    /** Immutable; a race only makes it again. */
    private @Nullable Limits latest;

    AdaptiveQuota(Counters<AdaptiveCap> caps, Refusals refusals) {
        this.caps = caps;
        this.refusals = refusals;
    }

    @Override
    public Permit take(Call call, Object key, Limit limit) {
        while (true) {
            AdaptiveCap cap = caps.get(key, call.nanos());
            Limits limits = limitsOf(cap);
            Permit permit = limits.found().reserve(call);
            if (!(permit instanceof Permit.Refused)) {
                permit = Permits.and(permit, limits.ceiling().take(call, key, limit), call);
            }
            if (caps.confirm(cap, call.nanos())) {
                return permit;
            }
            permit.cancel(call);
        }
    }

    private Limits limitsOf(AdaptiveCap cap) {
        Limits limits = latest;
        if (limits == null || !limits.cap().equals(cap)) {
            limits = new Limits(
                    cap,
                    cap.limit().guard((call, found) -> refusals.refuse(call, "", 0)),
                    Quota.of(cap.ceiling(), refusals));
            latest = limits;
        }
        return limits;
    }

    private record Limits(AdaptiveCap cap, Guard found, Quota ceiling) {}
}
