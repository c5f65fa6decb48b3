package io.sentinel.internal.engine;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.KeyTable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The usage, warm-up or breaker state of one rule, which outlives reloads. It is made when a guard first asks for it.
 * A rule on one resource with one counter has that counter here. Any other has a table within the engine's key memory.
 *
 * @param <T> the state for each of the rule's keys
 */
public final class RuleState<T extends KeyState> {

    private final KeyMemory memory;
    private @Nullable T single;
    private @Nullable KeyTable<T> table;
    private boolean closed;

    RuleState(KeyMemory memory) {
        this.memory = memory;
    }

    /**
     * The rule's state on one resource.
     *
     * @param perName whether the rule covers further resources, and counts each apart
     * @param perKey whether it counts each key apart
     * @param factory makes a key's state from what the key still owes
     */
    public synchronized ResourceState<T> on(
            String resource, boolean perName, boolean perKey, Function<Debt, T> factory) {
        if (!perName && !perKey) {
            single = single == null ? factory.apply(Debt.NONE) : single;
            return new ResourceState<>(single, factory);
        }
        if (table == null) {
            table = memory.newTable();
            if (closed) {
                table.close();
            }
        }
        return new ResourceState<>(table, resource, perKey, factory);
    }

    synchronized void close() {
        closed = true;
        if (table != null) {
            table.close();
        }
    }
}
