package io.sentinel.internal.guard;

import io.sentinel.internal.breaker.Breaker;
import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.KeyTable;
import io.sentinel.internal.limit.Limiter;
import io.sentinel.internal.overload.AdaptiveCap;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.Rule;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One rule's state on one resource: a single limiter or breaker, or one for each key.
 *
 * @param <S> the state
 */
final class Counters<S extends KeyState> {
    /** The one key of a rule that counts only by the resource's name. */
    private static final String WHOLE_RESOURCE = "";

    private final Rule rule;
    private final boolean perKey;
    private final Function<Debt, S> factory;

    /** Null if the rule has one counter on one resource, which is then never evicted. */
    private final @Nullable KeyTable<S> table;

    private final long scope;

    /** The one counter, kept at hand so that a call need not look it up. */
    private volatile @Nullable S single;

    /** {@code rule} is what users are shown. {@code perName} says whether it covers further resources. */
    Counters(Rule rule, RuleState state, String resource, boolean perName, boolean perKey, Function<Debt, S> factory) {
        this.rule = rule;
        this.perKey = perKey;
        this.factory = factory;
        this.table = perName || perKey ? state.table() : null;
        this.scope = table == null ? 0 : table.scopeOf(resource);
        this.single = table == null ? state.single(factory) : perKey ? null : table.find(scope, WHOLE_RESOURCE);
    }

    Rule rule() {
        return rule;
    }

    boolean isPerKey() {
        return perKey;
    }

    /** The state if it is the same for good, so that its user need not ask again; otherwise null. */
    @Nullable
    S permanent() {
        return table == null ? single : null;
    }

    /** The one counter if it exists already; otherwise null. */
    @Nullable
    S existing() {
        return single;
    }

    /** The key's state; a rule with one counter ignores the key. Take permits from it, and then {@link #confirm}. */
    S get(Object key, long now) {
        if (table == null) {
            return Objects.requireNonNull(single);
        }
        if (perKey) {
            return table.get(scope, key, now, factory);
        }
        S state = single;
        if (state == null || state.isRetired()) {
            state = table.get(scope, WHOLE_RESOURCE, now, factory);
            single = state;
        } else {
            table.usedAgain(state);
        }
        return state;
    }

    /** False if the state was evicted while it was being used. Give back what was taken from it, and start over. */
    boolean confirm(S state, long now) {
        if (state.isRetired()) {
            return false;
        }
        if (table != null) {
            table.used(state, now);
        }
        return true;
    }

    /** The one counter, for showing it; empty if there is one for each key. */
    Optional<S> whole(long now) {
        return perKey ? Optional.empty() : Optional.of(get(WHOLE_RESOURCE, now));
    }

    /** The keys of a regex rule are counted over all its resources. This looks at every one. */
    RuleUse use(long now) {
        Rule copy = rule.type().copy(rule);
        if (perKey) {
            Map<Boolean, Long> byFullness = Objects.requireNonNull(table)
                    .states()
                    .map(state -> state.usage(now))
                    .filter(usage -> !usage.isIdle())
                    .collect(Collectors.partitioningBy(
                            usage -> usage.permits() >= usage.capacity(), Collectors.counting()));
            int atLimit = byFullness.getOrDefault(true, 0L).intValue();
            return new RuleUse.Keys(
                    copy, atLimit + byFullness.getOrDefault(false, 0L).intValue(), atLimit);
        }
        KeyState state = get(WHOLE_RESOURCE, now);
        if (state instanceof Breaker breaker) {
            return new RuleUse.Breaker(copy, breaker.currentState().name());
        }
        return new RuleUse.Permits(
                copy, (state instanceof AdaptiveCap cap ? cap.ceiling() : (Limiter) state).used(now));
    }
}
