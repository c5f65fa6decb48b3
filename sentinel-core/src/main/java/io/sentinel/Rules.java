package io.sentinel;

import io.sentinel.internal.Services;
import io.sentinel.internal.engine.ResourceTable;
import io.sentinel.internal.rules.AttachedSources;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.internal.rules.RuleTiers;
import io.sentinel.internal.rules.WarningLog;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An engine's rules. Each {@link RuleOwner} loads its own, and tiers decide which are in force. A load takes effect
 * in one step, and a rule that stays, even with another threshold, keeps its usage, warm-up and breaker state. Rules
 * are copied on the way in and on the way out.
 */
public final class Rules {

    private final Services services;
    private final ResourceTable resources;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<RuleType<?>, RuleTiers<?>> tiers = new HashMap<>();
    private final AttachedSources sources;
    private volatile RuleSet inForce = RuleSet.EMPTY;

    Rules(Services services, ResourceTable resources) {
        this.services = services;
        this.resources = resources;
        this.sources = new AttachedSources(services);
    }

    /**
     * Replaces all the rules that code has loaded, of every type, with these.
     *
     * @throws InvalidRulesException if any has a fault; nothing changes
     */
    public void load(Rule... rules) {
        load(RuleOwner.CODE, Arrays.asList(rules));
    }

    /**
     * Replaces all of an owner's rules, of every type.
     *
     * @throws InvalidRulesException if any has a fault; nothing changes
     */
    public void load(RuleOwner owner, Collection<? extends Rule> rules) {
        replace(owner, RuleType.values(), rules);
    }

    /**
     * Replaces an owner's rules of one type.
     *
     * @throws InvalidRulesException if any has a fault; nothing changes
     */
    public <R extends Rule> void load(RuleOwner owner, RuleType<R> type, Collection<R> rules) {
        replace(owner, List.of(type), rules);
    }

    private void replace(RuleOwner owner, List<RuleType<?>> types, Collection<? extends Rule> rules) {
        List<Rule> snapshot =
                rules.stream().<Rule>map(rule -> rule.type().copy(rule)).toList();
        List<String> faults = new ArrayList<>();
        for (int i = 0; i < snapshot.size(); i++) {
            Rule rule = snapshot.get(i);
            String where = owner + ", rule " + (i + 1) + (rule.subject().isEmpty() ? "" : " (" + rule.subject() + ")");
            rule.faults().forEach(fault -> faults.add(where + ": " + fault));
        }
        if (!faults.isEmpty()) {
            throw new InvalidRulesException(faults);
        }
        List<RuleType<?>> changed = locked(() -> {
            List<RuleType<?>> different =
                    types.stream().filter(type -> put(owner, type, snapshot)).toList();
            RuleSet next = inForce;
            for (RuleType<?> type : different) {
                next = next.with(type, tiersOf(type).inForce());
            }
            if (!different.isEmpty()) {
                enforce(next);
            }
            return different;
        });
        changed.forEach(type -> services.listeners().onRulesChanged(type, owner));
    }

    private <R extends Rule> boolean put(RuleOwner owner, RuleType<R> type, List<Rule> rules) {
        Class<R> bean = type.ruleClass();
        List<R> own = rules.stream().filter(bean::isInstance).map(bean::cast).toList();
        WarningLog.logNew(owner, tiersOf(type).of(owner), own);
        return tiersOf(type).put(owner, own);
    }

    private void enforce(RuleSet next) {
        inForce = next;
        resources.change(policy -> policy.withRules(next));
    }

    /** The rules in force, each knowing its {@linkplain Rule#source() source}. */
    public <R extends Rule> List<R> inForce(RuleType<R> type) {
        return copies(type, inForce.all(type));
    }

    /** The rules in force that name the resource or match it by regex. The default breaker is not among them. */
    public <R extends Rule> List<R> inForce(RuleType<R> type, String resource) {
        return copies(type, inForce.matching(type, resource).all());
    }

    /**
     * Whether a rule in force names the resource, matches it by regex or refers to it. An adapter asks this before it
     * lets a name that a client has chosen become a resource.
     */
    public boolean mention(String resource) {
        return inForce.mentions(resource);
    }

    /** The rules that are loaded but not in force, because a higher tier restates them. */
    public <R extends Rule> List<R> replaced(RuleType<R> type) {
        return locked(() -> copies(type, tiersOf(type).replaced()));
    }

    /** What one owner has loaded, in force or not. */
    public <R extends Rule> List<R> loadedBy(RuleOwner owner, RuleType<R> type) {
        return locked(() -> copies(type, tiersOf(type).of(owner)));
    }

    /** Changes, at once, the set of resources that get no default breaker. {@code change} edits a copy of it. */
    public void editDefaultBreakerExclusions(Consumer<Set<String>> change) {
        locked(() -> {
            Set<String> excluded = new HashSet<>(inForce.defaultBreakerExclusions());
            change.accept(excluded);
            enforce(inForce.withDefaultBreakerExclusions(excluded));
            return excluded;
        });
    }

    /**
     * Starts a source and follows it until the engine closes. It takes the place of any source with the same owner,
     * whose rules stay until the new one delivers. What {@link RuleSource#start} throws is rethrown, and the source is
     * then closed. An engine that is closed only closes the source.
     */
    public void attach(RuleSource source) {
        sources.attach(source, this::load);
    }

    /** The last known state of each attached source, by name. Reading it does no I/O. */
    public List<SourceStatus> sources() {
        return sources.all()
                .map(source ->
                        new SourceStatus(source.owner(), source.updatedAt(), source.problem(), source.runsOnCopy()))
                .toList();
    }

    /** Takes over what was loaded into the default engine before this one was registered. */
    void adopt(Rules earlier) {
        sources.adopt(earlier.sources, this::load);
        RuleType.values().forEach(type -> adopt(earlier, type));
        editDefaultBreakerExclusions(excluded -> excluded.addAll(earlier.inForce.defaultBreakerExclusions()));
    }

    private <R extends Rule> void adopt(Rules earlier, RuleType<R> type) {
        for (RuleOwner owner : earlier.locked(() -> earlier.tiersOf(type).owners())) {
            if (loadedBy(owner, type).isEmpty()) {
                load(owner, type, earlier.loadedBy(owner, type));
            }
        }
    }

    RuleSet ruleSet() {
        return inForce;
    }

    void closeSources() {
        sources.close();
    }

    @SuppressWarnings("unchecked") // Each type maps to its own tiers.
    private <R extends Rule> RuleTiers<R> tiersOf(RuleType<R> type) {
        return (RuleTiers<R>) tiers.computeIfAbsent(type, unused -> new RuleTiers<>(type));
    }

    private static <R extends Rule> List<R> copies(RuleType<R> type, List<R> rules) {
        return rules.stream().map(type::copy).collect(Collectors.toCollection(ArrayList::new));
    }

    private <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /**
     * How a rule source is doing.
     *
     * @param updatedAt when it last delivered rules; null if it never has
     * @param problem why its latest attempt failed; null if it did not
     * @param restored whether rules from the copy that an earlier run kept are in force
     */
    public record SourceStatus(
            RuleOwner owner,
            @Nullable Instant updatedAt,
            @Nullable String problem,
            boolean restored) {}
}
