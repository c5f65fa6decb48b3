package io.sentinel.cloud.gateway;

import io.sentinel.Rules;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleType;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Warns, once for each header, when a rule counts by a header that a route removes, and so finds no key there. */
final class RemovedKeys {

    private static final System.Logger LOG = System.getLogger("io.sentinel");

    private final Rules rules;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    RemovedKeys(Rules rules) {
        this.rules = rules;
    }

    /** The engine has asked for a header that the client sent and the route removes. It may be that of priorities. */
    void note(String routeId, String header) {
        if (seen.add(header) && keys().anyMatch(key -> key != null && header.equalsIgnoreCase(key.getFieldName()))) {
            LOG.log(
                    Level.WARNING,
                    "A rule counts by the header {0}, but the route {1} removes it, so no request there has the key."
                            + " To count by the header and still keep it from the backend, remove it in a GlobalFilter.",
                    header,
                    routeId);
        }
    }

    private Stream<@Nullable GatewayParamFlowItem> keys() {
        return Stream.concat(
                rules.inForce(RuleType.GW_FLOW).stream().map(GatewayFlowRule::getParamItem),
                rules.inForce(RuleType.PARAM_FLOW).stream().map(ParamFlowRule::getParamItem));
    }
}
