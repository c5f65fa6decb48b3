package io.sentinel.autoconfigure.cluster;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.PermitStore;
import io.sentinel.spi.SentinelListener;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Connects to Redis once a rule needs it, or says once that such a rule is not shared. */
final class ClusterStarter implements SmartLifecycle, SentinelListener {

    private static final Log LOG = LogFactory.getLog(ClusterStarter.class);

    private final Sentinel sentinel;
    private final @Nullable PermitStore store;
    private final AtomicBoolean needed = new AtomicBoolean();
    private volatile boolean running;

    ClusterStarter(Sentinel sentinel, @Nullable PermitStore store) {
        this.sentinel = sentinel;
        this.store = store;
    }

    @Override
    public void start() {
        running = true;
        check();
    }

    @Override
    public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
        if (running) {
            check();
        }
    }

    private void check() {
        // A quota is shared if there is a store, and it is no fault if there is none.
        if (!needed.get()
                && (hasClusterRule() || (store != null && !sentinel.quotas().isEmpty()))
                && needed.compareAndSet(false, true)) {
            Optional.ofNullable(store)
                    .ifPresentOrElse(
                            PermitStore::start,
                            () -> LOG.warn("There are rules with clusterMode, but no Redis to share them through,"
                                    + " so each instance enforces them alone. To share them, add io.sentinel:sentinel-redis-spring-boot-starter and set "
                                    + RedisAddresses.OWN_URL));
        }
    }

    private boolean hasClusterRule() {
        Rules rules = sentinel.rules();
        return rules.inForce(RuleType.FLOW).stream().anyMatch(FlowRule::isClusterMode)
                || rules.inForce(RuleType.PARAM_FLOW).stream().anyMatch(ParamFlowRule::isClusterMode)
                || rules.inForce(RuleType.GW_FLOW).stream().anyMatch(GatewayFlowRule::isClusterMode);
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Before a web server takes requests. */
    @Override
    public int getPhase() {
        return 0;
    }
}
