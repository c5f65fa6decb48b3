package io.sentinel.dashboard.alibaba;

import io.sentinel.dashboard.fleet.Fleet;
import io.sentinel.dashboard.fleet.Member;
import io.sentinel.dashboard.fleet.Registry;
import io.sentinel.dashboard.metrics.MetricWriter;
import io.sentinel.dashboard.rules.RuleStore;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.Details;
import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.Second;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;

/** One instance on Alibaba's client, and how far its visits have come. One visit runs at a time. */
final class Client {

    private static final Duration METRICS_EVERY = Duration.ofSeconds(1);
    /** A heartbeat does not show a restart, so the rules are compared this often. */
    private static final Duration RULES_EVERY = Duration.ofSeconds(3);
    /** A second can be read this long after its start. */
    private static final int READABLE_SECONDS = 2;

    private static final int MAX_CATCH_UP_SECONDS = 60;

    private final String app;
    private final Member member;
    private final CommandPort port;
    private final Stores stores;
    private final Map<RuleType<?>, ClientRules> rules = new LinkedHashMap<>();
    private volatile Applied applied;
    private Details details = Details.NONE;
    private @Nullable Position attempted;
    private Instant rulesDue = Instant.EPOCH;
    private Instant metricsDue = Instant.EPOCH;
    private long nextSecond;

    Client(String app, Member member, CommandPort port, Applied applied, Stores stores) {
        this.app = app;
        this.member = member;
        this.port = port;
        this.applied = applied;
        this.stores = stores;
    }

    String app() {
        return app;
    }

    Applied applied() {
        return applied;
    }

    /** Does what is due. A client that cannot be reached gets the reason as its problem. */
    void visit(Position latest, ClientAbilities abilities, Instant now) {
        try {
            if (!latest.equals(attempted) || !now.isBefore(rulesDue)) {
                attempted = latest;
                rulesDue = now.plus(RULES_EVERY);
                syncRules(latest, abilities);
            }
            if (!now.isBefore(metricsDue)) {
                metricsDue = now.plus(METRICS_EVERY);
                fetchMetrics(now.getEpochSecond());
            }
        } catch (IOException | JacksonException | ResponseStatusException e) {
            // Not a parser's message, which would quote whatever answers on that port.
            String reason = e instanceof JacksonException ? "the reply is not JSON" : e.getMessage();
            applied = new Applied(applied.position(), List.of(), "Calling " + port.authority() + " failed: " + reason);
            metricsDue = rulesDue;
        }
    }

    private void syncRules(Position latest, ClientAbilities abilities) throws IOException {
        if (rules.isEmpty()) {
            List<Details.LoadedRules> remembered = stores.fleet().loadedRules(app, port.authority());
            RuleType.values().forEach(type -> rules.put(type, new ClientRules(type, remembered)));
        }
        List<String> problems = new ArrayList<>();
        try {
            for (Map.Entry<RuleType<?>, ClientRules> each : rules.entrySet()) {
                each.getValue()
                        .sync(port, stores.rules().get(app, each.getKey()), abilities)
                        .ifPresent(problems::add);
            }
        } finally {
            describe(details.tree());
        }
        applied = new Applied(latest, List.of(), problems.isEmpty() ? null : String.join("; ", problems));
        describe(Replies.tree(port.get("jsonTree").orElse("[]")));
    }

    private void describe(List<Details.Node> tree) {
        Details now = new Details(
                tree,
                List.of(),
                rules.values().stream().flatMap(ClientRules::remembered).toList());
        if (!now.equals(details)) {
            stores.registry().describe(member, now);
            details = now;
        }
    }

    /** Asks from the last second that it gave, not the last that was asked for, so that a late one is not missed. */
    private void fetchMetrics(long now) throws IOException {
        long from = Math.max(nextSecond, now - MAX_CATCH_UP_SECONDS);
        String range = "startTime=" + from * 1000 + "&endTime=" + (now - READABLE_SECONDS) * 1000;
        List<Second> seconds = Replies.seconds(port.get("metric?" + range).orElse(""));
        if (!seconds.isEmpty()) {
            stores.metrics().write(member, seconds);
            nextSecond = seconds.get(seconds.size() - 1).epochSecond() + 1;
        }
    }

    /** Where a visit reads and writes. */
    record Stores(Registry registry, Fleet fleet, RuleStore rules, MetricWriter metrics) {}
}
