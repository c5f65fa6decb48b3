package io.sentinel.dashboard.rules;

import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.ClusterRuleConstant;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleConstant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A limit on all of a resource's calls. No other can be compared with the stored traffic, which knows nothing of
 * origins, entrances and parameters.
 *
 * @param rate false for a limit on the calls in flight
 * @param shared whether {@code count} is for all instances together, and not for each
 */
public record WholeLimit(boolean rate, double count, long intervalSeconds, boolean shared) {

    /** Empty unless it is a flow or gateway rule that counts every call. */
    public static Optional<WholeLimit> of(Rule rule) {
        if (rule instanceof FlowRule flow
                && flow.getStrategy() == RuleConstant.STRATEGY_DIRECT
                && flow.getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT)) {
            return Optional.of(new WholeLimit(
                    flow.getGrade() == RuleConstant.FLOW_GRADE_QPS,
                    flow.getCount(),
                    flow.getIntervalSec(),
                    flow.isClusterMode() && isTotal(flow.getClusterConfig())));
        }
        if (rule instanceof GatewayFlowRule gateway && gateway.getParamItem() == null) {
            return Optional.of(new WholeLimit(
                    gateway.getGrade() == RuleConstant.FLOW_GRADE_QPS,
                    gateway.getCount(),
                    gateway.getIntervalSec(),
                    gateway.isClusterMode() && isTotal(gateway.getClusterConfig())));
        }
        return Optional.empty();
    }

    /** Whether a rule in cluster mode with this configuration has the total of all instances as its count. */
    public static boolean isTotal(@Nullable ClusterFlowConfig cluster) {
        return cluster == null || cluster.getThresholdType() == ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL;
    }
}
