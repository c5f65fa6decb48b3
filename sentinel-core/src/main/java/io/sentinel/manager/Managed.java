package io.sentinel.manager;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.property.PropertyListener;
import io.sentinel.property.SentinelProperty;
import io.sentinel.rule.Overrides;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the rule managers do, for one type of rule. */
record Managed<R extends Rule>(RuleType<R> type, RuleOwner owner) {

    private static final System.Logger LOG = System.getLogger("io.sentinel");

    /** Reading and then loading must not lose a load that comes between. */
    private static final ReentrantLock EDITING = new ReentrantLock();

    Managed(RuleType<R> type) {
        this(type, RuleOwner.CODE);
    }

    List<R> get() {
        return Sentinel.current().rules().inForce(type);
    }

    List<R> get(String resource) {
        return Sentinel.current().rules().inForce(type, resource);
    }

    void load(@Nullable Collection<R> rules) {
        replace(rule -> true, rules);
    }

    /** Replaces those of the owner's rules that {@code outgoing} selects. */
    void replace(Predicate<R> outgoing, @Nullable Collection<R> incoming) {
        Map<Boolean, List<R>> byOwnership = valid(incoming, this::logSkipped).stream()
                .collect(Collectors.partitioningBy(
                        rule -> rule.source().orElse(owner).equals(owner)));
        // The caller passed other owners' rules back, so it never saw its own that they replace, and keeps them.
        Overrides unseen = Overrides.by(byOwnership.getOrDefault(false, List.of()).stream()
                .filter(rule -> rule.source().orElse(owner).tier() != owner.tier())
                .toList());
        List<R> own = byOwnership.getOrDefault(true, List.of());
        Overrides restated = Overrides.by(own);
        EDITING.lock();
        try {
            Rules engine = Sentinel.current().rules();
            Stream<R> kept = engine.loadedBy(owner, type).stream()
                    .flatMap(rule -> outgoing.test(rule)
                            ? unseen.replaced(rule).flatMap(restated::kept).stream()
                            : Stream.of(rule));
            engine.load(owner, type, Stream.concat(kept, own.stream()).toList());
        } finally {
            EDITING.unlock();
        }
    }

    <C extends Collection<R>> void follow(SentinelProperty<C> property) {
        RuleOwner follower = new RuleOwner(type + " property of " + owner, RuleOwner.Tier.DATA_SOURCE);
        Sentinel.current().rules().attach(new RuleSource() {
            private @Nullable PropertyListener<C> listener;
            private volatile boolean delivered;

            @Override
            public RuleOwner owner() {
                return follower;
            }

            @Override
            public void start(Sink sink) {
                listener = rules -> deliver(rules, sink);
                property.addListener(listener);
            }

            /** A value with faults leaves the last good rules. If there are none yet, its valid rules are better than none. */
            private void deliver(@Nullable Collection<R> rules, Sink sink) {
                List<String> faults = new ArrayList<>();
                List<R> valid = valid(
                        rules, rule -> faults.add("a " + type + " rule (" + rule.subject() + "): " + rule.faults()));
                if (faults.isEmpty() || !delivered) {
                    sink.update(type, valid);
                    delivered = !valid.isEmpty();
                }
                if (!faults.isEmpty()) {
                    sink.failed(String.join("\n", faults));
                }
            }

            @Override
            public void close() {
                if (listener != null) {
                    property.removeListener(listener);
                }
            }
        });
    }

    private List<R> valid(@Nullable Collection<R> rules, Consumer<R> faulty) {
        List<R> valid = new ArrayList<>();
        for (R rule : rules == null ? List.<R>of() : rules) {
            if (rule != null && rule.faults().isEmpty()) {
                valid.add(rule);
            } else if (rule != null) {
                faulty.accept(rule);
            }
        }
        return valid;
    }

    private void logSkipped(R rule) {
        LOG.log(Level.WARNING, "A " + type + " rule (" + rule.subject() + ") is skipped: " + rule.faults());
    }
}
