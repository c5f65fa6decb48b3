package io.sentinel.datasource;

import static io.sentinel.datasource.Kinds.CALLS;
import static io.sentinel.datasource.Kinds.CLASS_NAME;
import static io.sentinel.datasource.Kinds.FLAG;
import static io.sentinel.datasource.Kinds.INT;
import static io.sentinel.datasource.Kinds.LONG;
import static io.sentinel.datasource.Kinds.NAME;
import static io.sentinel.datasource.Kinds.NUMBER;
import static io.sentinel.datasource.Kinds.ORIGIN;
import static io.sentinel.datasource.Kinds.ORIGINS;
import static io.sentinel.datasource.Kinds.TEXT;
import static io.sentinel.datasource.Kinds.code;

import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every field of every rule document, for reading and for writing. A new field of a rule is one more line here. */
final class Shapes {

    private static final Kind<Integer> FLOW_GRADE = code("FLOW_GRADE_", "concurrency thread threads", "rate qps");
    private static final Kind<Integer> FLOW_STRATEGY = code("STRATEGY_", "direct", "relate related", "chain");
    private static final Kind<Integer> BEHAVIOR = code(
            "CONTROL_BEHAVIOR_",
            "reject default fail-fast",
            "warm-up",
            "queue queueing queuing rate-limiter throttle throttling",
            "warm-up-queue warm-up-and-queue warm-up-rate-limiter");
    private static final Kind<Integer> DEGRADE_GRADE = code(
            "DEGRADE_GRADE_",
            "slow-ratio rt slow-call-ratio slow-request-ratio",
            "error-ratio exception-ratio",
            "error-count exception-count");
    private static final Kind<Integer> LIST_KIND =
            code("AUTHORITY_", "allow allow-list white white-list", "deny deny-list black black-list");
    private static final Kind<Integer> RESOURCE_MODE =
            code("RESOURCE_MODE_", "route route-id", "api-group api api-name custom-api-name");
    private static final Kind<Integer> REQUEST_PART = code(
            "PARAM_PARSE_STRATEGY_",
            "client-ip ip client-address",
            "host",
            "header",
            "url-param query query-param query-parameter",
            "cookie",
            "path-variable");
    private static final Kind<Integer> VALUE_MATCH =
            code("PARAM_MATCH_STRATEGY_", "exact", "prefix", "regex", "contains");
    private static final Kind<Integer> PATH_MATCH = code("URL_MATCH_STRATEGY_", "exact", "prefix ant", "regex");
    private static final Kind<Integer> THRESHOLD = code("FLOW_THRESHOLD_", "per-instance avg-local", "total global");

    private static final Shape<ClusterFlowConfig> CLUSTER = cluster();

    private static final Shape<GatewayParamFlowItem> PARAM_ITEM = new Shape<>("a paramItem", GatewayParamFlowItem::new)
            .with(
                    "parseStrategy",
                    REQUEST_PART,
                    GatewayParamFlowItem::getParseStrategy,
                    GatewayParamFlowItem::setParseStrategy)
            .with("fieldName", NAME, GatewayParamFlowItem::getFieldName, GatewayParamFlowItem::setFieldName)
            .with("pattern", TEXT, GatewayParamFlowItem::getPattern, GatewayParamFlowItem::setPattern)
            .with(
                    "matchStrategy",
                    VALUE_MATCH,
                    GatewayParamFlowItem::getMatchStrategy,
                    GatewayParamFlowItem::setMatchStrategy)
            .requiringWith("fieldName", "parseStrategy");

    private static final Shape<ParamFlowItem> SPECIAL_VALUE = new Shape<>(
                    "an item of paramFlowItemList", ParamFlowItem::new)
            .with("object", TEXT, ParamFlowItem::getObject, ParamFlowItem::setObject)
            .with("classType", CLASS_NAME, ParamFlowItem::getClassType, ParamFlowItem::setClassType)
            .with("count", INT, ParamFlowItem::getCount, ParamFlowItem::setCount);

    private static final Shape<ApiPathPredicateItem> PATH = new Shape<>(
                    "an item of predicateItems", ApiPathPredicateItem::new)
            .with("pattern", NAME, ApiPathPredicateItem::getPattern, ApiPathPredicateItem::setPattern)
            .with(
                    "matchStrategy",
                    PATH_MATCH,
                    ApiPathPredicateItem::getMatchStrategy,
                    ApiPathPredicateItem::setMatchStrategy);

    private static final Shape<FlowRule> FLOW = rule("a flow rule", FlowRule::new, ORIGIN)
            .with("grade", FLOW_GRADE, FlowRule::getGrade, FlowRule::setGrade)
            .with("count", NUMBER, FlowRule::getCount, FlowRule::setCount)
            // Left out at its default, which gives exactly the form that Alibaba's client writes.
            .with(
                    "intervalSec",
                    INT,
                    rule -> rule.getIntervalSec() == 1 ? null : rule.getIntervalSec(),
                    FlowRule::setIntervalSec)
            .with("strategy", FLOW_STRATEGY, FlowRule::getStrategy, FlowRule::setStrategy)
            .with("refResource", NAME, FlowRule::getRefResource, FlowRule::setRefResource)
            .with("controlBehavior", BEHAVIOR, FlowRule::getControlBehavior, FlowRule::setControlBehavior)
            .with("warmUpPeriodSec", INT, FlowRule::getWarmUpPeriodSec, FlowRule::setWarmUpPeriodSec)
            .with("maxQueueingTimeMs", INT, FlowRule::getMaxQueueingTimeMs, FlowRule::setMaxQueueingTimeMs)
            .with("adaptive", FLAG, rule -> ifSet(rule.isAdaptive()), FlowRule::setAdaptive)
            .with("clusterMode", FLAG, FlowRule::isClusterMode, FlowRule::setClusterMode)
            .with("clusterConfig", CLUSTER, FlowRule::getClusterConfig, FlowRule::setClusterConfig)
            .requiringOneOf("count");

    private static final Shape<DegradeRule> DEGRADE = rule("a degrade rule", DegradeRule::new, ORIGIN)
            .with("grade", DEGRADE_GRADE, DegradeRule::getGrade, DegradeRule::setGrade)
            .with("count", NUMBER, DegradeRule::getCount, DegradeRule::setCount)
            .with("timeWindow", INT, DegradeRule::getTimeWindow, DegradeRule::setTimeWindow)
            .with("minRequestAmount", INT, DegradeRule::getMinRequestAmount, DegradeRule::setMinRequestAmount)
            .with("slowRatioThreshold", NUMBER, DegradeRule::getSlowRatioThreshold, DegradeRule::setSlowRatioThreshold)
            .with("statIntervalMs", INT, DegradeRule::getStatIntervalMs, DegradeRule::setStatIntervalMs)
            .with("probes", INT, rule -> rule.getProbes() == 1 ? null : rule.getProbes(), DegradeRule::setProbes)
            .requiringOneOf("count");

    private static final Shape<ParamFlowRule> PARAM_FLOW = rule("a param-flow rule", ParamFlowRule::new, ORIGIN)
            .with("paramIdx", INT, ParamFlowRule::getParamIdx, ParamFlowRule::setParamIdx)
            .with("paramItem", PARAM_ITEM, ParamFlowRule::getParamItem, ParamFlowRule::setParamItem)
            .with("grade", FLOW_GRADE, ParamFlowRule::getGrade, ParamFlowRule::setGrade)
            .with("count", CALLS, ParamFlowRule::getCount, ParamFlowRule::setCount)
            .with("durationInSec", LONG, ParamFlowRule::getDurationInSec, ParamFlowRule::setDurationInSec)
            .with("burstCount", INT, ParamFlowRule::getBurstCount, ParamFlowRule::setBurstCount)
            .with("controlBehavior", BEHAVIOR, ParamFlowRule::getControlBehavior, ParamFlowRule::setControlBehavior)
            .with("maxQueueingTimeMs", INT, ParamFlowRule::getMaxQueueingTimeMs, ParamFlowRule::setMaxQueueingTimeMs)
            .with(
                    "paramFlowItemList",
                    Kinds.many(SPECIAL_VALUE, ArrayList::new),
                    ParamFlowRule::getParamFlowItemList,
                    ParamFlowRule::setParamFlowItemList)
            .with("clusterMode", FLAG, ParamFlowRule::isClusterMode, ParamFlowRule::setClusterMode)
            .with("clusterConfig", CLUSTER, ParamFlowRule::getClusterConfig, ParamFlowRule::setClusterConfig)
            .requiringOneOf("count");

    private static final Shape<SystemRule> SYSTEM = rule("a system rule", SystemRule::new, ORIGIN)
            .with("qps", NUMBER, SystemRule::getQps, SystemRule::setQps)
            .with("maxThread", LONG, SystemRule::getMaxThread, SystemRule::setMaxThread)
            .with("avgRt", LONG, SystemRule::getAvgRt, SystemRule::setAvgRt)
            .with("highestSystemLoad", NUMBER, SystemRule::getHighestSystemLoad, SystemRule::setHighestSystemLoad)
            .with("highestCpuUsage", NUMBER, SystemRule::getHighestCpuUsage, SystemRule::setHighestCpuUsage)
            .requiringOneOf("qps", "maxThread", "avgRt", "highestSystemLoad", "highestCpuUsage");

    private static final Shape<AuthorityRule> AUTHORITY = rule("an authority rule", AuthorityRule::new, ORIGINS)
            .with("strategy", LIST_KIND, AuthorityRule::getStrategy, AuthorityRule::setStrategy);

    private static final Shape<GatewayFlowRule> GW_FLOW = new Shape<>("a gw-flow rule", GatewayFlowRule::new)
            .with("resource", NAME, GatewayFlowRule::getResource, GatewayFlowRule::setResource)
            .with("resourceMode", RESOURCE_MODE, GatewayFlowRule::getResourceMode, GatewayFlowRule::setResourceMode)
            .with("grade", FLOW_GRADE, GatewayFlowRule::getGrade, GatewayFlowRule::setGrade)
            .with("count", CALLS, GatewayFlowRule::getCount, GatewayFlowRule::setCount)
            .with("intervalSec", LONG, GatewayFlowRule::getIntervalSec, GatewayFlowRule::setIntervalSec)
            .with("controlBehavior", BEHAVIOR, GatewayFlowRule::getControlBehavior, GatewayFlowRule::setControlBehavior)
            .with("burst", INT, GatewayFlowRule::getBurst, GatewayFlowRule::setBurst)
            .with(
                    "maxQueueingTimeoutMs",
                    INT,
                    GatewayFlowRule::getMaxQueueingTimeoutMs,
                    GatewayFlowRule::setMaxQueueingTimeoutMs)
            .with("paramItem", PARAM_ITEM, GatewayFlowRule::getParamItem, GatewayFlowRule::setParamItem)
            .with("shadow", FLAG, rule -> ifSet(rule.isShadow()), GatewayFlowRule::setShadow)
            .with("clusterMode", FLAG, rule -> ifSet(rule.isClusterMode()), GatewayFlowRule::setClusterMode)
            .with("clusterConfig", CLUSTER, GatewayFlowRule::getClusterConfig, GatewayFlowRule::setClusterConfig)
            .requiringOneOf("count");

    private static final Shape<ApiDefinition> GW_API_GROUP = new Shape<>("a gw-api-group", ApiDefinition::new)
            .with("apiName", NAME, ApiDefinition::getApiName, ApiDefinition::setApiName)
            .with(
                    "predicateItems",
                    Kinds.many(PATH, LinkedHashSet::new),
                    ApiDefinition::getPredicateItems,
                    ApiDefinition::setPredicateItems);

    private static final Map<RuleType<?>, Shape<?>> BY_TYPE = Map.of(
            RuleType.FLOW,
            FLOW,
            RuleType.DEGRADE,
            DEGRADE,
            RuleType.PARAM_FLOW,
            PARAM_FLOW,
            RuleType.SYSTEM,
            SYSTEM,
            RuleType.AUTHORITY,
            AUTHORITY,
            RuleType.GW_FLOW,
            GW_FLOW,
            RuleType.GW_API_GROUP,
            GW_API_GROUP);

    private static final List<Shape<?>> ALL = Stream.concat(
                    RuleType.values().stream().<Shape<?>>map(Shapes::of),
                    Stream.of(CLUSTER, PARAM_ITEM, SPECIAL_VALUE, PATH))
            .toList();

    private Shapes() {}

    @SuppressWarnings("unchecked") // Each type maps to the shape of its own bean.
    static <R extends Rule> Shape<R> of(RuleType<R> type) {
        return (Shape<R>) Objects.requireNonNull(BY_TYPE.get(type));
    }

    /** The shapes of the rules, and of the objects in them. */
    static List<Shape<?>> all() {
        return ALL;
    }

    private static <R extends AbstractRule> Shape<R> rule(String title, Supplier<R> blank, Kind<String> limitApp) {
        return new Shape<>(title, blank)
                .with("id", LONG, AbstractRule::getId, AbstractRule::setId)
                .with(
                        "resource",
                        NAME,
                        rule -> rule.getResource().isEmpty() ? null : rule.getResource(),
                        AbstractRule::setResource)
                .with("limitApp", limitApp, AbstractRule::getLimitApp, AbstractRule::setLimitApp)
                .with("regex", FLAG, AbstractRule::isRegex, AbstractRule::setRegex)
                .with("shadow", FLAG, rule -> ifSet(rule.isShadow()), AbstractRule::setShadow);
    }

    /** A flag that Alibaba's client lacks is written only when it is set. */
    private static @Nullable Boolean ifSet(boolean flag) {
        return flag ? true : null;
    }

    private static Shape<ClusterFlowConfig> cluster() {
        return new Shape<>("a clusterConfig", ClusterFlowConfig::new)
                .with("flowId", LONG, ClusterFlowConfig::getFlowId, ClusterFlowConfig::setFlowId)
                .with(
                        "thresholdType",
                        THRESHOLD,
                        config -> config.hasThresholdType() ? config.getThresholdType() : null,
                        ClusterFlowConfig::setThresholdType)
                .with(
                        "fallbackToLocalWhenFail",
                        FLAG,
                        ClusterFlowConfig::isFallbackToLocalWhenFail,
                        ClusterFlowConfig::setFallbackToLocalWhenFail)
                .with("strategy", INT, ClusterFlowConfig::getStrategy, ClusterFlowConfig::setStrategy)
                .with("sampleCount", INT, ClusterFlowConfig::getSampleCount, ClusterFlowConfig::setSampleCount)
                .with(
                        "windowIntervalMs",
                        INT,
                        ClusterFlowConfig::getWindowIntervalMs,
                        ClusterFlowConfig::setWindowIntervalMs)
                .with(
                        "resourceTimeout",
                        LONG,
                        ClusterFlowConfig::getResourceTimeout,
                        ClusterFlowConfig::setResourceTimeout)
                .with(
                        "resourceTimeoutStrategy",
                        INT,
                        ClusterFlowConfig::getResourceTimeoutStrategy,
                        ClusterFlowConfig::setResourceTimeoutStrategy)
                .with(
                        "acquireRefuseStrategy",
                        INT,
                        ClusterFlowConfig::getAcquireRefuseStrategy,
                        ClusterFlowConfig::setAcquireRefuseStrategy)
                .with(
                        "clientOfflineTime",
                        LONG,
                        ClusterFlowConfig::getClientOfflineTime,
                        ClusterFlowConfig::setClientOfflineTime);
    }
}
