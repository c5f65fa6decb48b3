package io.sentinel.transport;

import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.datasource.LastGoodCopy;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The last good rules from our dashboard at some addresses, on disk for the next run. Not thread-safe. */
final class DashboardCopy {

    private final Map<RuleType<?>, LastGoodCopy> files = new HashMap<>();
    private final Map<RuleType<?>, List<? extends Rule>> onDisk = new HashMap<>();

    DashboardCopy(LastGoodCopies copies, List<URI> dashboards) {
        String addresses = dashboards.stream().map(URI::toString).sorted().collect(Collectors.joining(","));
        RuleType.values().forEach(type -> files.put(type, copies.copy("dashboard", addresses, type.key())));
    }

    /** Loads what an earlier run left, and returns the types that it had rules of. */
    Set<RuleType<?>> restore(RuleSource.Sink sink) {
        files.forEach((type, file) -> restore(type, file, sink));
        return new HashSet<>(onDisk.keySet());
    }

    private <R extends Rule> void restore(RuleType<R> type, LastGoodCopy file, RuleSource.Sink sink) {
        file.readRules(type).filter(rules -> !rules.isEmpty()).ifPresent(rules -> {
            sink.restore(type, rules);
            onDisk.put(type, rules);
        });
    }

    /** Writes again what could not be written, or was deleted. */
    void repair() {
        files.values().forEach(LastGoodCopy::repair);
    }

    /** Blocks on the disk if the rules have changed. */
    <R extends Rule> void keep(RuleType<R> type, List<R> rules) {
        if (!rules.equals(onDisk.put(type, rules))) {
            Objects.requireNonNull(files.get(type)).writeRules(rules);
        }
    }
}
