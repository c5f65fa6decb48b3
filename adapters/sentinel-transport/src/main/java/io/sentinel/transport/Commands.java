package io.sentinel.transport;

import io.sentinel.Sentinel;
import io.sentinel.rule.RuleType;
import java.util.Map;
import java.util.function.Supplier;

/** The commands that Alibaba's dashboard uses, apart from those of its token server. */
final class Commands {

    private final RuleCommands rules;
    private final TrafficCommands traffic;

    Commands(Supplier<Sentinel> engine, Backlog backlog, DashboardTier tier) {
        this.rules = new RuleCommands(engine, tier);
        this.traffic = new TrafficCommands(engine, backlog);
    }

    /** @throws CommandFault if the command is unknown or its parameters are wrong */
    String run(String command, Map<String, String> parameters) {
        String data = parameters.getOrDefault("data", "");
        return switch (command) {
            case "getRules" -> rules.get(typeIn(parameters));
            case "setRules" -> rules.set(typeIn(parameters), data);
            case "getParamFlowRules" -> rules.get(RuleType.PARAM_FLOW);
            case "setParamFlowRules" -> rules.set(RuleType.PARAM_FLOW, data);
            case "gateway/getRules" -> rules.get(RuleType.GW_FLOW);
            case "gateway/updateRules" -> rules.set(RuleType.GW_FLOW, data);
            case "gateway/getApiDefinitions" -> rules.get(RuleType.GW_API_GROUP);
            case "gateway/updateApiDefinitions" -> rules.set(RuleType.GW_API_GROUP, data);
            case "metric" -> traffic.metric(parameters);
            case "jsonTree" -> traffic.tree();
            case "clusterNode" -> traffic.resources("notZero".equalsIgnoreCase(parameters.get("type")));
            // The dashboard takes the first two words to mean that a feature is not supported.
            default -> throw CommandFault.badRequest("Unknown command `" + command + "`");
        };
    }

    private static RuleType<?> typeIn(Map<String, String> parameters) {
        return RuleType.values().stream()
                .filter(type -> type.key().equalsIgnoreCase(parameters.get("type")))
                .findFirst()
                .orElseThrow(() -> CommandFault.badRequest("invalid type"));
    }
}
