package io.sentinel.internal.guard;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.keys.KeyState;
import io.sentinel.internal.keys.KeyTable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The usage, warm-up or breaker state of one rule, which outlives reloads. It is made when a guard first asks for it.
 * A rule on one resource with one counter has that counter here. Any other has a table within the engine's key memory.
 */
final class RuleState {
    private final KeyMemory memory;
    private @Nullable KeyState single;
    private @Nullable KeyTable<?> table;
    private boolean closed;

    RuleState(KeyMemory memory) {
        this.memory = memory;
    }

    @SuppressWarnings("unchecked") // Rules that hand their state on have one identity, and so one class of state.
    synchronized <S extends KeyState> S single(Function<Debt, S> factory) {
        if (single == null) {
            single = factory.apply(Debt.NONE);
        }
        return (S) single;
    }

    @SuppressWarnings("unchecked") // As above.
    synchronized <S extends KeyState> KeyTable<S> table() {
        if (table == null) {
            table = memory.newTable();
            if (closed) {
                table.close();
            }
        }
        return (KeyTable<S>) table;
    }

    synchronized void close() {
        closed = true;
        if (table != null) {
            table.close();
        }
    }
}
