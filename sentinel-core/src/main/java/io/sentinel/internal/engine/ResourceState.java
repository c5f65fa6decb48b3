package io.sentinel.internal.engine;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.KeyTable;
import io.sentinel.metric.RuleUse;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One rule's state on one resource: a single limiter or breaker, or one for each key. Thread-safe.
 *
 * @param <T> the state for each key
 */
public final class ResourceState<T extends KeyState> {

    /** The one key of a rule that counts only by the resource's name. */
    private static final String WHOLE_RESOURCE = "";

    private final boolean perKey;
    private final Function<Debt, T> factory;

    /** Null if the rule has one counter on one resource, which is then never evicted. */
    private final @Nullable KeyTable<T> table;

    private final long scope;

    /** The one counter, kept at hand so that a call need not look it up. */
    private volatile @Nullable T single;

    ResourceState(T permanent, Function<Debt, T> factory) {
        this.perKey = false;
        this.factory = factory;
        this.table = null;
        this.scope = 0;
        this.single = permanent;
    }

    ResourceState(KeyTable<T> table, String resource, boolean perKey, Function<Debt, T> factory) {
        this.perKey = perKey;
        this.factory = factory;
        this.table = table;
        this.scope = table.scopeOf(resource);
        this.single = perKey ? null : table.find(scope, WHOLE_RESOURCE);
    }

    /** The state if it is the same for good, so that its user need not ask again; otherwise null. */
    public @Nullable T permanent() {
        return table == null ? single : null;
    }

    /** The one counter if it exists already; otherwise null. */
    public @Nullable T existing() {
        return single;
    }

    /**
     * Asks the key's state for a permit; a rule with one counter ignores the key. If the state is evicted meanwhile, the
     * permit is given back and its successor is asked.
     */
    public <A> Permit reserve(Call call, Object key, A threshold, Reservation<T, A> reservation) {
        while (true) {
            T state = get(key, call.nanos());
            Permit permit = reservation.reserve(state, call, key, threshold);
            if (table == null) {
                return permit;
            }
            if (!state.isRetired()) {
                table.used(state, call.nanos());
                return permit;
            }
            permit.cancel(call);
        }
    }

    private T get(Object key, long now) {
        if (table == null) {
            return Objects.requireNonNull(single);
        }
        if (perKey) {
            return table.get(scope, key, now, factory);
        }
        T state = single;
        if (state == null || state.isRetired()) {
            state = table.get(scope, WHOLE_RESOURCE, now, factory);
            single = state;
        } else {
            table.usedAgain(state);
        }
        return state;
    }

    /** The key's state, for an operator. One that is made for this is idle, and is dropped again. */
    public T of(Object key, long now) {
        return get(key, now);
    }

    /** The one counter, for showing it; empty if there is one for each key. */
    public Optional<T> whole(long now) {
        return perKey ? Optional.empty() : Optional.of(get(WHOLE_RESOURCE, now));
    }

    /**
     * How much of the rule is in use. {@code ofWhole} shows a single counter. The keys of a regex rule are counted over
     * all its resources, and this looks at every one.
     */
    public RuleUse use(Rule rule, long now, BiFunction<Rule, T, RuleUse> ofWhole) {
        Rule copy = rule.type().copy(rule);
        if (table == null || !perKey) {
            return ofWhole.apply(copy, get(WHOLE_RESOURCE, now));
        }
        Map<Boolean, Long> byFullness = table.states()
                .map(state -> state.usage(now))
                .filter(usage -> !usage.isIdle())
                .collect(
                        Collectors.partitioningBy(usage -> usage.permits() >= usage.capacity(), Collectors.counting()));
        int atLimit = byFullness.getOrDefault(true, 0L).intValue();
        return new RuleUse.Keys(
                copy, atLimit + byFullness.getOrDefault(false, 0L).intValue(), atLimit);
    }

    /**
     * Takes a call's permit from one key's state. All that varies is passed in, so that one instance serves every call.
     *
     * @param <T> the state
     * @param <A> the threshold that it is held to
     */
    @FunctionalInterface
    public interface Reservation<T, A> {
        Permit reserve(T state, Call call, Object key, A threshold);
    }
}
