package io.sentinel.transport.wire;

import io.sentinel.datasource.RuleCodec;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Rules as they go to another program. Programs differ in what {@code clusterMode} alone means, so every rule in
 * cluster mode states its {@code thresholdType}.
 */
public final class WireRules {

    private WireRules() {}

    /** The document of the {@linkplain #stated stated} rules. */
    public static String write(Collection<? extends Rule> rules) {
        return RuleCodec.write(rules.stream().map(WireRules::stated).toList());
    }

    /** A copy with the same meaning, whose threshold type is set if it is in cluster mode. */
    public static Rule stated(Rule rule) {
        Rule copy = rule.type().copy(rule);
        if (copy instanceof FlowRule flow && flow.isClusterMode()) {
            flow.setClusterConfig(stated(flow.getClusterConfig()));
        } else if (copy instanceof ParamFlowRule param && param.isClusterMode()) {
            param.setClusterConfig(stated(param.getClusterConfig()));
        } else if (copy instanceof GatewayFlowRule gateway && gateway.isClusterMode()) {
            gateway.setClusterConfig(stated(gateway.getClusterConfig()));
        }
        return copy;
    }

    private static ClusterFlowConfig stated(@Nullable ClusterFlowConfig given) {
        ClusterFlowConfig config = Objects.requireNonNullElseGet(given, ClusterFlowConfig::new);
        return config.setThresholdType(config.getThresholdType());
    }
}
