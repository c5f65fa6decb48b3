package io.sentinel.transport;

import io.sentinel.Sentinel;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleDocument;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.util.WritableDataSourceRegistry;
import io.sentinel.transport.wire.WireRules;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The commands with which Alibaba's dashboard reads and replaces all the rules of a type. Thread-safe. */
final class RuleCommands {

    private final Supplier<Sentinel> engine;
    private final DashboardTier tier;
    private final Map<RuleType<?>, AlibabaList<?>> lists = new HashMap<>();

    RuleCommands(Supplier<Sentinel> engine, DashboardTier tier) {
        this.engine = engine;
        this.tier = tier;
    }

    synchronized String get(RuleType<?> type) {
        return WireRules.write(listOf(type).show(engine.get().rules()));
    }

    /** One at a time, so that what is saved last is what is in force. */
    synchronized <R extends Rule> String set(RuleType<R> type, String data) {
        if (data.isBlank()) {
            throw CommandFault.badRequest("data is missing; send [] to remove all rules");
        }
        RuleDocument<R> document = RuleCodec.read(type, "data", data, RuleFormat.JSON);
        if (!document.faults().isEmpty()) {
            throw CommandFault.badRequest(String.join("\n", document.faults()));
        }
        AlibabaList.Change<R> change = listOf(type).receive(engine.get().rules(), document.validRules());
        tier.replace(type, change.tier());
        try {
            WritableDataSourceRegistry.write(type, change.saved());
            return "success";
        } catch (Exception e) {
            Worker.LOG.log(Level.WARNING, "The dashboard's " + type + " rules are in force, but were not saved", e);
            return "partial success (write data source failed)";
        }
    }

    @SuppressWarnings("unchecked") // Each type maps to a list of its own rules.
    private <R extends Rule> AlibabaList<R> listOf(RuleType<R> type) {
        return (AlibabaList<R>) lists.computeIfAbsent(type, unused -> new AlibabaList<>(type));
    }
}
