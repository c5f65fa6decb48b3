package io.sentinel.internal.engine;

import io.sentinel.block.BlockException;
import io.sentinel.internal.FaultLog;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stands between the engine and a user's guard: a thrown refusal refuses, and any other fault admits. */
record CustomGuard(Guard guard, FaultLog faults) implements ChainGuard {

    @Override
    public Permit reserve(Call call) {
        try {
            Permit permit = Objects.requireNonNull(guard.reserve(call), "The guard returned no permit");
            return permit.equals(Permit.FREE) ? permit : Permits.map(permit, held -> Permits.isolated(held, faults));
        } catch (BlockException refusal) {
            return new Permit.Refused(refusal);
        } catch (Throwable fault) {
            faults.report(guard, fault);
            return Permit.FREE;
        }
    }

    @Override
    public @Nullable ChainGuard after(Call outbound) {
        return null;
    }

    void addTo(ChainBuilder chain) {
        faults.isolate(guard, () -> {
            if (guard.appliesTo(chain.resource())) {
                chain.add(ChainBuilder.Stage.CUSTOM, this);
            }
        });
    }
}
