package io.sentinel.transport;

import io.sentinel.Sentinel;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.RuleUpdate;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules that came from a dashboard, how far they have been followed, and what is wrong. Thread-safe. */
final class DashboardTier {

    private final Supplier<Sentinel> engine;
    private final RuleSource.Sink sink;
    private final DashboardCopy copy;
    private final Set<String> keptTypes = new TreeSet<>();
    private final Map<String, String> faultsByType = new TreeMap<>();

    /** One for each address and request, so that taking turns between dead addresses logs nothing new. */
    private final Map<String, String> problems = new TreeMap<>();

    /** The types whose rules are still those of the last good copy. */
    private final Set<RuleType<?>> restored = new HashSet<>();

    private Position seen = Position.NONE;
    private Position applied = Position.NONE;
    private boolean shownHealthy;
    private boolean everFailed;

    DashboardTier(Supplier<Sentinel> engine, RuleSource.Sink sink, DashboardCopy copy) {
        this.engine = engine;
        this.sink = sink;
        this.copy = copy;
    }

    /** Puts the last good copy in force, until a dashboard answers. */
    synchronized void restore() {
        restored.addAll(copy.restore(sink));
    }

    /** Alibaba's dashboard stores no rules, so nothing there could ever confirm or replace the copy. */
    synchronized void dropRestored() {
        List.copyOf(restored).forEach(this::drop);
    }

    /** Blocks on the disk if the last good copy has to be written again. */
    synchronized void repairCopy() {
        copy.repair();
    }

    /** Ahead of the applied position after a faulty document, which is not worth fetching again. */
    synchronized Position seen() {
        return seen;
    }

    synchronized Applied applied() {
        return new Applied(
                applied,
                List.copyOf(keptTypes),
                faultsByType.isEmpty() ? null : String.join("\n", faultsByType.values()));
    }

    /** Replaces the types that the update has a sound document for, and no others. */
    synchronized void apply(RuleUpdate update) {
        // The delivery announces a recovery, which an outage that is over must not take back.
        // Whatever still fails says so again at its next attempt.
        problems.clear();
        List.copyOf(restored).stream()
                .filter(type ->
                        seen.equals(Position.NONE) && !update.documents().containsKey(type.key()))
                .forEach(this::settleUnknown);
        // Rules that are here before the first update came from Alibaba's dashboard, or from the copy.
        if (seen.equals(Position.NONE) || !update.position().continues(seen)) {
            faultsByType.clear();
            RuleType.values().stream().filter(type -> !held(type).isEmpty()).forEach(type -> keptTypes.add(type.key()));
        }
        update.documents().forEach((key, document) -> {
            try {
                load(RuleType.of(key), document);
                keptTypes.remove(key);
                faultsByType.remove(key);
            } catch (IllegalArgumentException e) {
                faultsByType.put(key, String.valueOf(e.getMessage()));
            }
        });
        seen = update.position();
        if (faultsByType.isEmpty()) {
            applied = seen;
        }
        show();
    }

    /**
     * Decides on restored rules of a type that the database has never saved. An instance that starts while the dashboard
     * is up gets only what the database holds. One that has run through an outage keeps its rules, as its peers do.
     */
    private <R extends Rule> void settleUnknown(RuleType<R> type) {
        if (everFailed) {
            accept(type, held(type));
        } else {
            drop(type);
        }
    }

    /** Nobody deleted these rules, so the dashboard has most likely lost its database. */
    private <R extends Rule> void drop(RuleType<R> type) {
        Worker.LOG.log(
                Level.WARNING,
                "The dashboard has never saved " + type + " rules for this application, so the "
                        + held(type).size()
                        + " that it had before this start no longer apply. If its database was lost, save them again");
        accept(type, List.of());
    }

    private <R extends Rule> void accept(RuleType<R> type, List<R> rules) {
        sink.update(type, rules);
        restored.remove(type);
        copy.keep(type, rules);
    }

    private <R extends Rule> void load(RuleType<R> type, String document) {
        accept(
                type,
                RuleCodec.read(type, "the dashboard's " + type + " rules", document, RuleFormat.JSON)
                        .orThrow());
    }

    /** Takes rules from Alibaba's dashboard, which has no versions. */
    synchronized <R extends Rule> void replace(RuleType<R> type, List<R> rules) {
        sink.update(type, rules);
        faultsByType.remove(type.key());
        show();
    }

    synchronized void failed(String what, String problem) {
        everFailed = true;
        if (!problem.equals(problems.put(what, problem))) {
            show();
        }
    }

    /** Ends the problems whose names match. */
    synchronized void succeeded(Predicate<String> what) {
        if (problems.keySet().removeIf(what) || !shownHealthy) {
            show();
        }
    }

    private void show() {
        String all = Stream.concat(
                        problems.entrySet().stream().map(each -> each.getKey() + ": " + each.getValue()),
                        faultsByType.values().stream())
                .collect(Collectors.joining("\n"));
        shownHealthy = all.isEmpty() && restored.isEmpty();
        if (shownHealthy) {
            // A delivery is what marks a source as healthy, and this one changes nothing.
            sink.update(RuleType.SYSTEM, held(RuleType.SYSTEM));
        } else if (!all.isEmpty()) {
            sink.failed(all);
        }
    }

    private <R extends Rule> List<R> held(RuleType<R> type) {
        return engine.get().rules().loadedBy(DashboardClient.OWNER, type);
    }
}
