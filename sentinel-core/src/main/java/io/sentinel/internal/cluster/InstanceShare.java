package io.sentinel.internal.cluster;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import org.jspecify.annotations.Nullable;

/** One instance's part of a limit in cluster mode, enforced with the rule's local limiter. */
final class InstanceShare implements PermitSource {

    private final PermitStore store;
    private final boolean countIsTotal;
    private final PermitSource local;

    /** Limiters recognise an unchanged limit by its identity, so the latest is kept. Immutable; a race only recomputes. */
    private @Nullable Divided latest;

    InstanceShare(PermitStore store, boolean countIsTotal, PermitSource local) {
        this.store = store;
        this.countIsTotal = countIsTotal;
        this.local = local;
    }

    /** The limit of all instances together. */
    double total(Limit limit) {
        return countIsTotal ? limit.count() : limit.count() * Math.max(1, store.instances());
    }

    @Override
    public Permit take(Call call, Object key, Limit limit) {
        return local.take(call, key, partOf(limit));
    }

    Limit partOf(Limit limit) {
        int instances = countIsTotal ? store.instances() : 1;
        if (instances <= 1) {
            return limit;
        }
        Divided divided = latest;
        if (divided == null
                || divided.instances() != instances
                || !divided.whole().equals(limit)) {
            divided = new Divided(limit, instances, limit.dividedBy(instances));
            latest = divided;
        }
        return divided.part();
    }

    private record Divided(Limit whole, int instances, Limit part) {}
}
