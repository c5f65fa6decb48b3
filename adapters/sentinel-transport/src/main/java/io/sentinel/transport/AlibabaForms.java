package io.sentinel.transport;

import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.rule.SentinelGatewayConstants;
import io.sentinel.rule.SystemRule;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What becomes of a rule on its way through Alibaba's dashboard, as release 1.8.9 shows on the wire. */
final class AlibabaForms {

    private AlibabaForms() {}

    /** Whether that dashboard shows the rule for what it is, and sends it back with the same meaning. */
    static boolean carries(Rule rule) {
        return rule.enforces() && !hasFieldThatItCannotShow(rule) && echo(rule).equals(meaning(rule));
    }

    private static boolean hasFieldThatItCannotShow(Rule rule) {
        if (rule instanceof GatewayFlowRule gateway) {
            GatewayParamFlowItem item = gateway.getParamItem();
            return item != null && item.getParseStrategy() > SentinelGatewayConstants.PARAM_PARSE_STRATEGY_COOKIE;
        }
        return (rule instanceof DegradeRule || rule instanceof ParamFlowRule)
                && !rule.as(AbstractRule.class).getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT);
    }

    /** A copy without what has no effect on calls. The dashboard drops most ids, and stamps its own as the flowId. */
    static Rule meaning(Rule rule) {
        Rule copy = rule.type().copy(rule);
        if (copy instanceof AbstractRule any) {
            any.setId(null);
        }
        if (copy instanceof FlowRule flow) {
            flow.setClusterConfig(sharing(flow.isClusterMode(), flow.getClusterConfig()));
        } else if (copy instanceof ParamFlowRule param) {
            param.setClusterConfig(sharing(param.isClusterMode(), param.getClusterConfig()));
        } else if (copy instanceof GatewayFlowRule gateway) {
            gateway.setClusterConfig(sharing(gateway.isClusterMode(), gateway.getClusterConfig()));
        } else if (copy instanceof SystemRule system) {
            system.setResource(null).setLimitApp(null).setRegex(false);
        }
        return copy;
    }

    private static @Nullable ClusterFlowConfig sharing(boolean clusterMode, @Nullable ClusterFlowConfig given) {
        if (!clusterMode) {
            return null;
        }
        ClusterFlowConfig config = Objects.requireNonNullElseGet(given, ClusterFlowConfig::new);
        return new ClusterFlowConfig()
                .setThresholdType(config.getThresholdType())
                .setFallbackToLocalWhenFail(config.isFallbackToLocalWhenFail());
    }

    /** The {@linkplain #meaning meaning} of what the dashboard sends back for a rule that nobody has touched. */
    static Rule echo(Rule rule) {
        Rule copy = meaning(rule);
        if (copy instanceof FlowRule flow) {
            flow.setIntervalSec(1).setAdaptive(false).setRegex(false);
        } else if (copy instanceof DegradeRule degrade) {
            degrade.setProbes(1).setRegex(false);
        } else if (copy instanceof ParamFlowRule param) {
            param.setParamItem(null);
        } else if (copy instanceof GatewayFlowRule gateway) {
            gateway.setClusterMode(false).setClusterConfig(null);
        }
        return copy;
    }

    /** Gives a rule that came back the ids that it had, as block logs and token servers know it by them. */
    static void restoreIds(Rule edited, Rule original) {
        if (edited instanceof AbstractRule any) {
            any.setId(original.as(AbstractRule.class).getId());
        }
        ClusterFlowConfig now = clusterConfig(edited);
        ClusterFlowConfig before = clusterConfig(original);
        if (now != null && before != null && before.getFlowId() != null) {
            now.setThresholdType(now.getThresholdType()).setFlowId(before.getFlowId());
        }
    }

    private static @Nullable ClusterFlowConfig clusterConfig(Rule rule) {
        if (rule instanceof FlowRule flow) {
            return flow.getClusterConfig();
        }
        return rule instanceof ParamFlowRule param ? param.getClusterConfig() : null;
    }
}
