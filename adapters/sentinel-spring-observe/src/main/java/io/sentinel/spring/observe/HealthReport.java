package io.sentinel.spring.observe;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.rule.RuleOwner;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last known state of what the engine depends on; taking it does no I/O. It is never {@code DOWN}: the last good
 * rules stay in force whatever fails, and a restart would mend nothing.
 *
 * @param status {@code UP} or {@code UNKNOWN}
 */
public record HealthReport(String status, Map<String, Object> details) {

    private static final String UP = "UP";
    private static final String UNKNOWN = "UNKNOWN";

    public static final HealthReport DISABLED = new HealthReport(UP, Map.of("enabled", false));

    public static HealthReport of(Sentinel sentinel, SourceSettings settings) {
        Node sources = new Node();
        Node dashboard = state("No dashboard is configured");
        boolean allUp = true;
        for (Rules.SourceStatus source : sentinel.rules().sources()) {
            String problem = problemOf(source);
            allUp &= problem == null;
            Node state = state(problem == null ? null : settings.scrub(problem))
                    .with("rules", rulesOf(source))
                    .with("updatedAt", Objects.toString(source.updatedAt(), null));
            if (source.owner().tier() == RuleOwner.Tier.DASHBOARD) {
                dashboard = state;
            } else {
                sources.with(source.owner().name(), state);
            }
        }
        return new HealthReport(
                allUp ? UP : UNKNOWN,
                new Node()
                        .with("enabled", true)
                        .with("dashboard", dashboard)
                        .with("dataSource", sources)
                        .toMap());
    }

    private static String rulesOf(Rules.SourceStatus source) {
        if (source.restored()) {
            return "last-good-copy";
        }
        return source.updatedAt() == null ? "none" : "source";
    }

    private static @Nullable String problemOf(Rules.SourceStatus source) {
        if (source.problem() == null && source.restored()) {
            return "It runs on the last good copy from an earlier run";
        }
        return source.problem() == null && source.updatedAt() == null
                ? "It has not delivered any rules yet"
                : source.problem();
    }

    private static Node state(@Nullable String problem) {
        return new Node().with("status", problem == null ? UP : UNKNOWN).with("description", problem);
    }
}
