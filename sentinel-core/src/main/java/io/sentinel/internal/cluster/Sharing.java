package io.sentinel.internal.cluster;

import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.ClusterRuleConstant;
import io.sentinel.spi.PermitStore;
import org.jspecify.annotations.Nullable;

/**
 * How a limit is shared among instances.
 *
 * @param rule a copy that the store may read
 * @param name tells the limit's counter from the others of its resource. Stores key their data by it, so its form must
 *     never change. Null if a store cannot count for the limit, which each instance then enforces its share of.
 * @param perKey whether each key has a counter of its own
 * @param countIsTotal whether the threshold is that of all instances together, or that of each
 * @param fallsBack whether an instance enforces its share while the store does not answer, or admits
 */
public record Sharing(
        AbstractRule rule, @Nullable String name, boolean perKey, boolean countIsTotal, boolean fallsBack) {

    public static Sharing of(
            AbstractRule rule, @Nullable ClusterFlowConfig config, @Nullable String name, boolean perKey) {
        return new Sharing(
                rule.type().copy(rule).as(AbstractRule.class),
                name == null || rule.enforces() ? name : "shadow:" + name,
                perKey,
                config == null || config.getThresholdType() == ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL,
                config == null || config.isFallbackToLocalWhenFail());
    }

    /** The stage of the limit's guard, given that of the limit when it is local. */
    public ChainBuilder.Stage stageIn(ChainBuilder chain, ChainBuilder.Stage local) {
        return chain.store() == null || name == null ? local : ChainBuilder.Stage.SHARED;
    }

    /** Where the limit's permits come from, given this instance's own limiters. */
    public PermitSource sourceIn(ChainBuilder chain, PermitSource local, PermitSource.RefusalFactory refusals) {
        PermitStore store = chain.store();
        if (store == null) {
            return local;
        }
        InstanceShare share = new InstanceShare(store, countIsTotal, local);
        return name == null
                ? share
                : new SharedPermits(store, this, chain.numbered(name), share, refusals, chain.services());
    }
}
