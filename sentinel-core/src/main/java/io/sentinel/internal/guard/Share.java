package io.sentinel.internal.guard;

import io.sentinel.internal.limit.Limit;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.ClusterRuleConstant;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import org.jspecify.annotations.Nullable;

/** One instance's part of a limit in cluster mode, enforced with the rule's local limiter. */
final class Share implements Quota {

    private final PermitStore store;
    private final boolean countIsTotal;
    private final Quota local;

    /** Limiters recognise an unchanged limit by its identity, so the latest is kept. Immutable; a race only recomputes. */
    private @Nullable Divided latest;

    Share(PermitStore store, @Nullable ClusterFlowConfig config, Quota local) {
        this.store = store;
        this.countIsTotal = config == null || config.getThresholdType() == ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL;
        this.local = local;
    }

    /** The limit of all instances together. */
    double total(Limit limit) {
        return countIsTotal ? limit.count() : limit.count() * Math.max(1, store.instances());
    }

    @Override
    public Permit take(Call call, Object key, Limit limit) {
        int instances = countIsTotal ? store.instances() : 1;
        if (instances <= 1) {
            return local.take(call, key, limit);
        }
        Divided divided = latest;
        if (divided == null
                || divided.instances() != instances
                || !divided.whole().equals(limit)) {
            divided = new Divided(limit, instances, limit.dividedBy(instances));
            latest = divided;
        }
        return local.take(call, key, divided.part());
    }

    private record Divided(Limit whole, int instances, Limit part) {}
}
