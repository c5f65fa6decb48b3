package io.sentinel.transport;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.metric.MetricLine;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.SentinelListener;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.Details;
import io.sentinel.transport.wire.Instance;
import io.sentinel.transport.wire.Protocol;
import io.sentinel.transport.wire.Receipt;
import io.sentinel.transport.wire.Report;
import io.sentinel.transport.wire.Second;
import io.sentinel.transport.wire.WireRules;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes and sends the reports to our dashboard. As a listener it only sets a flag, since it may hear a request. */
final class Reports implements SentinelListener {

    /** Leaves room for the rest of a report that holds no seconds. */
    private static final int MAX_DETAILS_BYTES = Protocol.MAX_BODY_BYTES / 4 * 3;

    private final Supplier<Sentinel> engine;
    private final Backlog backlog;
    private final DashboardTier tier;
    private final AtomicBoolean detailsDue = new AtomicBoolean(true);
    private Applied lastApplied = Applied.NOTHING;

    Reports(Supplier<Sentinel> engine, Backlog backlog, DashboardTier tier) {
        this.engine = engine;
        this.backlog = backlog;
        this.tier = tier;
    }

    @Override
    public void onBreakerTransition(BreakerTransition transition) {
        includeDetails();
    }

    @Override
    public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
        includeDetails();
    }

    void includeDetails() {
        detailsDue.set(true);
    }

    /**
     * Sends the oldest seconds. They leave the backlog if they are stored, or if they never can be.
     *
     * @return why they never can be
     */
    Optional<String> send(DashboardApi api, URI dashboard, Instance instance) throws IOException, InterruptedException {
        Applied applied = tier.applied();
        boolean withDetails =
                detailsDue.getAndSet(false) || !applied.keptTypes().equals(lastApplied.keptTypes());
        lastApplied = applied;
        Details details = withDetails ? details(applied) : null;
        List<List<MetricLine>> batch = backlog.oldest(Protocol.MAX_SECONDS_PER_REPORT, Protocol.MAX_BODY_BYTES / 2);
        byte[] body = body(instance, applied, batch, details);
        if (body.length > Protocol.MAX_BODY_BYTES && details != null) {
            batch = List.of();
            body = body(instance, applied, batch, details);
        }
        AtomicReference<@Nullable String> refusal = new AtomicReference<>();
        if (body.length > Protocol.MAX_BODY_BYTES) {
            refusal.set("one second's traffic is more than a report can hold");
        } else if (api.report(dashboard, body, refusal::set)
                .filter(Receipt::wantsDetails)
                .isPresent()) {
            includeDetails();
        }
        backlog.remove(batch);
        return Optional.ofNullable(refusal.get());
    }

    private byte[] body(Instance instance, Applied applied, List<List<MetricLine>> batch, @Nullable Details details)
            throws IOException {
        List<Second> seconds = batch.stream().map(Second::of).toList();
        return DashboardApi.JSON.writeValueAsBytes(new Report(instance, applied, seconds, backlog.dropped(), details));
    }

    /** What is too large loses its rules first, and then everything. */
    private Details details(Applied applied) throws IOException {
        Sentinel sentinel = engine.get();
        List<Details.Node> tree = Details.Node.flatten(sentinel.statistics().callTree());
        List<Details.Breaker> breakers = sentinel.statistics().names().stream()
                .flatMap(name -> sentinel.breakers(name).stream()
                        .map(breaker -> new Details.Breaker(name, breaker.currentState())))
                .toList();
        List<Details.LoadedRules> rules = RuleType.values().stream()
                .flatMap(type -> loaded(sentinel.rules(), type))
                .filter(each -> each.tier() != RuleOwner.Tier.DASHBOARD
                        || applied.keptTypes().contains(each.type()))
                .toList();
        for (Details details : List.of(new Details(tree, breakers, rules), new Details(tree, breakers, List.of()))) {
            if (DashboardApi.JSON.writeValueAsBytes(details).length <= MAX_DETAILS_BYTES) {
                return details;
            }
        }
        return Details.NONE;
    }

    private static <R extends Rule> Stream<Details.LoadedRules> loaded(Rules rules, RuleType<R> type) {
        Map<RuleOwner, List<R>> byOwner = Stream.concat(rules.inForce(type).stream(), rules.replaced(type).stream())
                .collect(Collectors.groupingBy(
                        rule -> rule.source().orElseThrow(), LinkedHashMap::new, Collectors.toList()));
        return byOwner.entrySet().stream()
                .map(each -> new Details.LoadedRules(
                        type.key(), each.getKey().name(), each.getKey().tier(), WireRules.write(each.getValue())));
    }
}
