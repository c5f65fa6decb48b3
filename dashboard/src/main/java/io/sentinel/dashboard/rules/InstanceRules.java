package io.sentinel.dashboard.rules;

import io.sentinel.dashboard.fleet.Fleet;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.Overrides;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner.Tier;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.Details;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** The rules that healthy instances have from elsewhere than this dashboard. */
@Service
public class InstanceRules {

    private final Fleet fleet;
    private final RuleStore store;

    InstanceRules(Fleet fleet, RuleStore store) {
        this.fleet = fleet;
        this.store = store;
    }

    /** From code, properties and data sources. To override one, save a rule that restates it. */
    public <R extends Rule> List<Sourced<R>> lowerTiers(String app, RuleType<R> type) {
        return lowerTiers(app, type, store.get(app, type).rules());
    }

    /** The same, as it would be if these were the saved rules. */
    public <R extends Rule> List<Sourced<R>> lowerTiers(String app, RuleType<R> type, List<? extends Rule> saved) {
        return beneath(saved, loaded(app, type));
    }

    /** The rules that apply on any healthy instance, from every tier. */
    public <R extends Rule> List<R> inForce(String app, RuleType<R> type) {
        return inForce(app, type, fleet.loadedRules(app, null));
    }

    /** The same for an instance that has loaded these. */
    public <R extends Rule> List<R> inForce(String app, RuleType<R> type, List<Details.LoadedRules> loaded) {
        List<R> kept = kept(app, type);
        List<R> saved = kept.isEmpty() ? store.get(app, type).rules() : kept;
        Stream<R> lower = beneath(saved, read(loaded, type)).stream()
                .filter(each -> !each.overridden())
                .map(Sourced::rule);
        return Stream.concat(saved.stream(), lower.distinct()).toList();
    }

    private static <R extends Rule> List<Sourced<R>> beneath(List<? extends Rule> saved, Stream<Sourced<R>> reported) {
        List<Sourced<R>> loaded =
                reported.filter(each -> each.tier() != Tier.DASHBOARD).toList();
        Map<Tier, Overrides> above = new EnumMap<>(Tier.class);
        for (Tier tier : Tier.values()) {
            Stream<R> higher = loaded.stream()
                    .filter(each -> each.tier().compareTo(tier) > 0)
                    .map(Sourced::rule);
            above.put(
                    tier,
                    Overrides.by(Stream.<Rule>concat(higher, saved.stream()).toList()));
        }
        return loaded.stream()
                .flatMap(each -> each.split(Objects.requireNonNull(above.get(each.tier()))))
                .toList();
    }

    /** What instances still enforce from another database. The next save of the type replaces these rules. */
    public <R extends Rule> List<R> kept(String app, RuleType<R> type) {
        return fleet.app(app).stream()
                .flatMap(found -> found.instances().stream())
                .filter(instance -> instance.healthy() && instance.keptTypes().contains(type.key()))
                .limit(1)
                .flatMap(instance -> read(fleet.loadedRules(app, instance.id()), type))
                .filter(each -> each.tier() == Tier.DASHBOARD)
                .map(Sourced::rule)
                .toList();
    }

    private <R extends Rule> Stream<Sourced<R>> loaded(String app, RuleType<R> type) {
        return read(fleet.loadedRules(app, null), type).distinct();
    }

    private static <R extends Rule> Stream<Sourced<R>> read(List<Details.LoadedRules> all, RuleType<R> type) {
        return all.stream()
                .filter(loaded -> loaded.type().equals(type.key()))
                .flatMap(loaded ->
                        RuleCodec.read(type, loaded.source(), loaded.document(), RuleFormat.JSON).validRules().stream()
                                .map(rule -> new Sourced<>(rule, loaded.source(), loaded.tier(), false)));
    }

    /**
     * A rule and where it comes from.
     *
     * @param overridden whether a higher tier restates it, so that this one is not in force
     */
    public record Sourced<R extends Rule>(R rule, String source, Tier tier, boolean overridden) {

        /** A system rule that is overridden in part becomes two, as it does in the engine. */
        Stream<Sourced<R>> split(Overrides overrides) {
            return Stream.concat(
                    overrides.kept(rule).map(kept -> new Sourced<>(kept, source, tier, false)).stream(),
                    overrides.replaced(rule).map(replaced -> new Sourced<>(replaced, source, tier, true)).stream());
        }
    }
}
