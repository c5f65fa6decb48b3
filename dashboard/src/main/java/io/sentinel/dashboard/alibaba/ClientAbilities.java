package io.sentinel.dashboard.alibaba;

import io.sentinel.dashboard.rules.WholeLimit;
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
import io.sentinel.transport.wire.WireRules;
import java.lang.module.ModuleDescriptor.Version;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which rules one release of Alibaba's client enforces as they are meant. It ignores the fields that it does not know,
 * and would then enforce something that nobody asked for.
 *
 * @param regex whether it matches resources by regex
 */
record ClientAbilities(boolean regex) {

    private static final Version FIRST_WITH_REGEX = Version.parse("1.8.7");

    /** The previews of 2.0 are older than 1.8.7. A version that cannot be read counts as an old one. */
    static ClientAbilities of(String version) {
        try {
            return new ClientAbilities(
                    Version.parse(version).compareTo(FIRST_WITH_REGEX) >= 0 && !version.startsWith("2.0.0-alpha"));
        } catch (IllegalArgumentException e) {
            return new ClientAbilities(false);
        }
    }

    /** The rule in a form that has the same meaning for the client; empty if there is none. */
    Optional<Rule> translate(Rule saved) {
        Rule rule = WireRules.stated(saved);
        // The client drops a rule in cluster mode that has no flowId. A count for each instance needs no sharing.
        if (rule instanceof FlowRule flow && isPerInstanceWithoutId(flow.getClusterConfig())) {
            flow.setClusterMode(false);
        } else if (rule instanceof ParamFlowRule param && isPerInstanceWithoutId(param.getClusterConfig())) {
            param.setClusterMode(false);
        }
        return understands(rule) ? Optional.of(rule) : Optional.empty();
    }

    private boolean understands(Rule rule) {
        if (!rule.enforces() || (!regex && rule instanceof AbstractRule named && named.isRegex())) {
            return false;
        }
        if (rule instanceof FlowRule flow) {
            return flow.getIntervalSec() == 1
                    && !flow.isAdaptive()
                    && (!flow.isClusterMode() || hasId(flow.getClusterConfig()))
                    && (!flow.isRegex() || suitsRegex(flow.getControlBehavior(), flow.isClusterMode()));
        }
        if (rule instanceof ParamFlowRule param) {
            return param.getParamItem() == null
                    && isForEveryCaller(param)
                    && (!param.isClusterMode() || hasId(param.getClusterConfig()))
                    && (!param.isRegex() || suitsRegex(param.getControlBehavior(), param.isClusterMode()));
        }
        if (rule instanceof DegradeRule degrade) {
            return !degrade.getResource().equals("*") && isForEveryCaller(degrade) && degrade.getProbes() == 1;
        }
        if (rule instanceof GatewayFlowRule gateway) {
            GatewayParamFlowItem item = gateway.getParamItem();
            return (item == null || item.getParseStrategy() <= SentinelGatewayConstants.PARAM_PARSE_STRATEGY_COOKIE)
                    && !(gateway.isClusterMode() && WholeLimit.isTotal(gateway.getClusterConfig()));
        }
        return true;
    }

    private static boolean suitsRegex(int controlBehavior, boolean clusterMode) {
        return controlBehavior == RuleConstant.CONTROL_BEHAVIOR_DEFAULT && !clusterMode;
    }

    private static boolean isForEveryCaller(AbstractRule rule) {
        return rule.getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT);
    }

    private static boolean isPerInstanceWithoutId(@Nullable ClusterFlowConfig config) {
        return !WholeLimit.isTotal(config) && !hasId(config);
    }

    private static boolean hasId(@Nullable ClusterFlowConfig config) {
        return config != null && config.getFlowId() != null;
    }
}
