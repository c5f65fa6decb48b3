package io.sentinel.internal.rules;

import io.sentinel.internal.FaultLog;
import io.sentinel.internal.Services;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects one rule source to an engine's rules, and remembers how it is doing. */
public final class AttachedSource implements RuleSource.Sink {

    private final RuleSource source;
    private final RuleOwner owner;
    private final Services services;

    /** Null once the source is closed, so that a late delivery changes nothing. */
    private volatile @Nullable RuleLoader target;

    /** Keeps a copy from overtaking the source's own rules. */
    private final ReentrantLock loading = new ReentrantLock();

    private final Set<RuleType<?>> updated = ConcurrentHashMap.newKeySet();
    private final Set<RuleType<?>> restored = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Instant updatedAt;
    private volatile @Nullable String problem;

    AttachedSource(RuleSource source, RuleLoader target, Services services) {
        this.source = source;
        this.owner = source.owner();
        this.target = target;
        this.services = services;
    }

    @Override
    public <R extends Rule> void update(RuleType<R> type, Collection<R> rules) {
        load(into -> {
            into.load(owner, type, rules);
            updated.add(type);
            restored.remove(type);
            updatedAt = services.clock().wallTime();
            if (problem != null) {
                FaultLog.LOG.log(Level.INFO, "The rule source " + owner + " has recovered");
                problem = null;
            }
        });
    }

    @Override
    public <R extends Rule> void restore(RuleType<R> type, Collection<R> rules) {
        load(into -> {
            if (!updated.contains(type)) {
                into.load(owner, type, rules);
                restored.add(type);
            }
        });
    }

    private void load(Consumer<RuleLoader> work) {
        loading.lock();
        try {
            RuleLoader into = target;
            if (into != null) {
                work.accept(into);
            }
        } finally {
            loading.unlock();
        }
    }

    @Override
    public String appName() {
        return services.settings().appName();
    }

    @Override
    public void failed(String latest) {
        if (target != null && !latest.equals(problem)) {
            FaultLog.LOG.log(
                    Level.WARNING,
                    "The rule source " + owner + " has a problem, and " + consequence() + ":\n" + latest);
            problem = latest;
        }
    }

    private String consequence() {
        if (!restored.isEmpty()) {
            return "runs on the last good copy from an earlier run";
        }
        return updated.isEmpty() ? "has no rules yet" : "its last good rules stay";
    }

    public RuleOwner owner() {
        return owner;
    }

    /** When it last delivered rules; null if it never has. */
    public @Nullable Instant updatedAt() {
        return updatedAt;
    }

    /** Why its latest attempt failed; null if it did not. */
    public @Nullable String problem() {
        return problem;
    }

    /** Whether rules from the copy that an earlier run kept are in force. */
    public boolean runsOnCopy() {
        return !restored.isEmpty();
    }

    void redirect(RuleLoader heir) {
        target = heir;
    }

    void close() {
        target = null;
        services.faults().isolate(source, source::close);
    }
}
