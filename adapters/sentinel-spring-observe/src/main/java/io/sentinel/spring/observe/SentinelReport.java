package io.sentinel.spring.observe;

import io.sentinel.Sentinel;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.Counts;
import io.sentinel.metric.RuleUse;
import io.sentinel.metric.Totals;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.SentinelSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an engine is doing, for people: all of it, or why calls to one resource are refused. It changes nothing. */
public final class SentinelReport {

    private static final int MAX_RESOURCES = 1000;
    private static final int MAX_ORIGINS = 20;

    /** The keys that readers of Alibaba's endpoint expect. Any other type is shown as {@code <type>Rules}. */
    private static final Map<RuleType<?>, String> KEYS = Map.of(
            RuleType.AUTHORITY, "authorityRule",
            RuleType.PARAM_FLOW, "paramFlowRule",
            RuleType.GW_FLOW, "gatewayFlowRules",
            RuleType.GW_API_GROUP, "gatewayApiGroups");

    private final SentinelMonitor monitor;
    private final Sentinel sentinel;
    private final RuleViews views;

    /** {@code ruleFields} gives a rule's fields by their names in a rule document. */
    public SentinelReport(SentinelMonitor monitor, Function<Rule, Map<String, Object>> ruleFields) {
        this.monitor = monitor;
        this.sentinel = monitor.sentinel();
        this.views = new RuleViews(ruleFields);
    }

    /** The engine's settings, rules, sources, breakers and traffic. */
    public Map<String, Object> overview(SourceSettings sources) {
        SentinelSettings settings = sentinel.settings();
        Map<String, Traffic> traffic = sentinel.statistics().resources();
        Node rules = new Node();
        RuleType.values().forEach(type -> rules.with(KEYS.getOrDefault(type, type.key() + "Rules"), rulesOf(type)));
        return new Node()
                .with("appName", sentinel.appName())
                .with("logDir", Objects.toString(settings.logDirectory(), ""))
                .with("logUsePid", settings.pidInLogNames())
                .with("metricsFileSize", settings.metricFileBytes())
                .with("metricsFileCharset", settings.logCharset().name())
                .with("totalMetricsFileCount", settings.metricFileCount())
                .with("coldFactor", String.valueOf(settings.coldFactor()))
                .with("datasource", sources.shown())
                .with("sources", HealthReport.of(sentinel, sources).details().get("dataSource"))
                .with("rules", rules)
                .with(
                        "unmatchedRules",
                        monitor.check().findings().stream().map(this::finding).toList())
                .with("ruleWarnings", warnings(rule -> true))
                .with("keyMemoryUsedBytes", sentinel.keyMemoryUsedBytes())
                .with("breakers", breakers())
                .with("adaptiveLimit", adaptive(sentinel.adaptiveLimits().inbound()))
                .with("outbound", OutboundReport.of(sentinel.outbound()))
                .with("inbound", traffic(sentinel.statistics().inbound()))
                .with("resourceCount", traffic.size())
                .with("resources", busiest(traffic, MAX_RESOURCES))
                .toMap();
    }

    /** The rules that apply to a resource, their use, its traffic and its latest refusals. */
    public Map<String, Object> resource(String name) {
        Optional<Unknown> unknown = monitor.check().lookUp(name);
        Totals totals = sentinel.statistics().totals(name);
        Map<String, Long> refused = new TreeMap<>();
        totals.refusedByKind().forEach((kind, calls) -> refused.put(kind.key(), calls));
        return new Node()
                .with("resource", name)
                .with("known", unknown.isEmpty())
                .with("message", unknown.map(Unknown::message).orElse(null))
                .with("nearest", unknown.map(Unknown::nearest).orElse(null))
                .with("rules", applying(name))
                .with(
                        "ruleWarnings",
                        warnings(rule -> rule.subject().equals(name)
                                || sentinel.rules().inForce(rule.type(), name).contains(rule)))
                .with(
                        "replacedRules",
                        RuleType.values().stream()
                                .flatMap(type -> sentinel.rules().replaced(type).stream())
                                .filter(rule -> rule.subject().equals(name))
                                .map(rule -> views.typed(rule).toMap())
                                .toList())
                .with("adaptiveLimit", adaptive(sentinel.adaptiveLimits().of(name)))
                .with("traffic", traffic(sentinel.statistics().resource(name)))
                .with(
                        "totals",
                        counts(totals.counts())
                                .with("refusedByKind", refused)
                                .with("wouldRefuse", totals.wouldRefuse()))
                .with("origins", busiest(sentinel.statistics().origins(name), MAX_ORIGINS))
                .with(
                        "latestRefusals",
                        monitor.refusals().latest(name).stream()
                                .map(this::refusal)
                                .toList())
                .toMap();
    }

    private List<Map<String, Object>> rulesOf(RuleType<?> type) {
        return Stream.concat(
                        sentinel.rules().inForce(type).stream()
                                .map(rule -> views.of(rule).with("replaced", false)),
                        sentinel.rules().replaced(type).stream()
                                .map(rule -> views.of(rule).with("replaced", true)))
                .map(Node::toMap)
                .toList();
    }

    /** The default breaker is found by its use. System rules apply to every inbound call. */
    private List<Map<String, Object>> applying(String resource) {
        Map<Rule, Node> uses = new LinkedHashMap<>();
        sentinel.ruleUse(resource).forEach(use -> uses.put(use.rule(), use(use)));
        Set<Rule> rules = new LinkedHashSet<>();
        RuleType.values().forEach(type -> rules.addAll(sentinel.rules().inForce(type, resource)));
        rules.addAll(uses.keySet());
        rules.addAll(sentinel.rules().inForce(RuleType.SYSTEM));
        return rules.stream()
                .map(rule -> views.typed(rule).with("use", uses.get(rule)).toMap())
                .toList();
    }

    private static Node use(RuleUse use) {
        if (use instanceof RuleUse.Permits permits) {
            return new Node().with("used", permits.used());
        }
        return use instanceof RuleUse.Keys keys
                ? new Node().with("keys", keys.tracked()).with("keysAtLimit", keys.atLimit())
                : new Node().with("state", ((RuleUse.Breaker) use).state());
    }

    private static @Nullable Node adaptive(Optional<AdaptiveStatus> limit) {
        return limit.map(status -> new Node()
                        .with("state", status.state().name())
                        .with("limit", status.limit())
                        .with("inFlight", status.inFlight())
                        .with("usefulConcurrency", status.usefulConcurrency())
                        .with("latencyMs", millis(status.latency()))
                        .with("baselineMs", millis(status.baseline())))
                .orElse(null);
    }

    private static double millis(Duration duration) {
        return duration.toNanos() / 1e6;
    }

    private Map<String, List<String>> breakers() {
        Map<String, List<String>> states = new TreeMap<>();
        for (String name : sentinel.statistics().names()) {
            sentinel.breakers(name)
                    .forEach(breaker -> states.computeIfAbsent(name, unused -> new ArrayList<>())
                            .add(breaker.currentState().name()));
        }
        return states;
    }

    private Map<String, Object> finding(RuleCheck.Finding finding) {
        return new Node()
                .with("message", finding.message())
                .with("likelyMistake", finding.isLikelyMistake())
                .with("name", finding.unknown().name())
                .with("nearest", finding.unknown().nearest())
                .with("rule", views.typed(finding.rule()))
                .toMap();
    }

    private List<Map<String, Object>> warnings(Predicate<Rule> wanted) {
        return monitor.warnings().findings().stream()
                .filter(finding -> wanted.test(finding.rule()))
                .map(finding -> new Node()
                        .with("message", finding.message())
                        .with("field", finding.warning().field())
                        .with("rule", views.typed(finding.rule()))
                        .toMap())
                .toList();
    }

    private Map<String, Object> refusal(RefusalRecorder.Sample sample) {
        Rule rule = sample.rule();
        return new Node()
                .with("time", sample.time().toString())
                .with("resource", sample.resource())
                .with("kind", sample.kind().key())
                .with("shadow", sample.shadow())
                .with("origin", sample.origin())
                .with("entrance", sample.entrance())
                .with("limit", sample.limit())
                .with("rule", rule == null ? null : views.typed(rule))
                .toMap();
    }

    /** Those with the most refusals in the last minute, then those with the most calls. */
    private static Node busiest(Map<String, Traffic> traffic, int max) {
        Node byName = new Node();
        Comparator<Traffic> load = Comparator.<Traffic>comparingLong(
                        each -> each.lastMinute().refused())
                .thenComparingLong(each -> each.lastMinute().passed());
        traffic.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(load.reversed()))
                .limit(max)
                .forEach(entry -> byName.with(entry.getKey(), traffic(entry.getValue())));
        return byName;
    }

    private static Node traffic(Traffic traffic) {
        return new Node()
                .with("inFlight", traffic.inFlight())
                .with("lastSecond", counts(traffic.lastSecond()))
                .with("lastMinute", counts(traffic.lastMinute()));
    }

    private static Node counts(Counts counts) {
        return new Node()
                .with("passed", counts.passed())
                .with("refused", counts.refused())
                .with("completed", counts.completed())
                .with("failed", counts.failed())
                .with("averageLatencyMs", millis(counts.averageLatency()));
    }
}
