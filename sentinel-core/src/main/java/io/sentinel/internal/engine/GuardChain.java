package io.sentinel.internal.engine;

import io.sentinel.internal.FaultLog;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The guards of one resource. It is immutable and owns no state, so it can be dropped and built again at any time. */
public final class GuardChain {

    private final ChainGuard[] guards;
    private final FaultLog faults;

    /** The guard if there is just one, as there mostly is. That spares a call the array, which is a cache miss. */
    private final @Nullable ChainGuard only;

    GuardChain(Stream<ChainGuard> guards, FaultLog faults) {
        this.guards = guards.toArray(ChainGuard[]::new);
        this.faults = faults;
        this.only = this.guards.length == 1 ? this.guards[0] : null;
    }

    /** Asks the guards in order until one refuses. A guard that fails is reported and passed over. */
    public Permit reserve(Call call) {
        Permit held = Permit.FREE;
        int count = only == null ? guards.length : 1;
        for (int i = 0; i < count; i++) {
            ChainGuard guard = only == null ? guards[i] : only;
            try {
                held = Permits.and(held, guard.reserve(call), call);
            } catch (Throwable fault) {
                try {
                    faults.report(guard, fault);
                } catch (StackOverflowError noRoomToReport) {
                    // What the call holds must still reach its entry.
                }
            }
            if (held instanceof Permit.Refused) {
                break;
            }
        }
        return held;
    }

    /** The guards that are left to ask when a call arrives that this chain has already admitted as {@code outbound}. */
    public GuardChain after(@Nullable Call outbound) {
        return outbound == null
                ? this
                : new GuardChain(guards().flatMap(guard -> Stream.ofNullable(guard.after(outbound))), faults);
    }

    public Stream<ChainGuard> guards() {
        return Arrays.stream(guards);
    }
}
