package io.sentinel.rule;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A kind of rule, and so of rule document.
 *
 * @param <R> the bean that holds one such rule
 */
public final class RuleType<R extends Rule> {

    private static final List<RuleType<?>> ALL = new ArrayList<>();

    public static final RuleType<FlowRule> FLOW = add("flow", FlowRule.class, FlowRule::new);
    public static final RuleType<DegradeRule> DEGRADE = add("degrade", DegradeRule.class, DegradeRule::new);
    public static final RuleType<ParamFlowRule> PARAM_FLOW = add("param-flow", ParamFlowRule.class, ParamFlowRule::new);
    public static final RuleType<SystemRule> SYSTEM = add("system", SystemRule.class, SystemRule::new);
    public static final RuleType<AuthorityRule> AUTHORITY = add("authority", AuthorityRule.class, AuthorityRule::new);
    public static final RuleType<GatewayFlowRule> GW_FLOW = add("gw-flow", GatewayFlowRule.class, GatewayFlowRule::new);
    public static final RuleType<ApiDefinition> GW_API_GROUP =
            add("gw-api-group", ApiDefinition.class, ApiDefinition::new);
    public static final RuleType<CallRule> CALL = add("call", CallRule.class, CallRule::new);
    public static final RuleType<QuotaRule> QUOTA = add("quota", QuotaRule.class, QuotaRule::new);

    private final String key;
    private final Class<R> ruleClass;
    private final Supplier<R> blank;

    private RuleType(String key, Class<R> ruleClass, Supplier<R> blank) {
        this.key = key;
        this.ruleClass = ruleClass;
        this.blank = blank;
    }

    private static <R extends Rule> RuleType<R> add(String key, Class<R> ruleClass, Supplier<R> blank) {
        RuleType<R> type = new RuleType<>(key, ruleClass, blank);
        ALL.add(type);
        return type;
    }

    public static List<RuleType<?>> values() {
        return List.copyOf(ALL);
    }

    /**
     * The type with this key, in any case and with or without separators: {@code param-flow}, {@code PARAM_FLOW}.
     *
     * @throws IllegalArgumentException if there is none; the message lists the keys
     */
    public static RuleType<?> of(String key) {
        for (RuleType<?> type : values()) {
            if (type.key.replace("-", "").equalsIgnoreCase(key.replaceAll("[-_\\s]", ""))) {
                return type;
            }
        }
        throw new IllegalArgumentException(new RuleFault("rule-type", key, "one of " + values()).toString());
    }

    /** The name in properties and URLs, such as {@code param-flow}. */
    public String key() {
        return key;
    }

    public Class<R> ruleClass() {
        return ruleClass;
    }

    /** The fields of such a rule, for tools that read, write or edit rules of any type. */
    public FieldTable<?> table() {
        return blank.get().table();
    }

    /** A deep copy that knows the same {@linkplain Rule#source() source} as the original. */
    public R copy(Rule rule) {
        return ruleClass.cast(rule.copy(null));
    }

    @Override
    public String toString() {
        return key;
    }
}
