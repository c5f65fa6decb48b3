package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Another library in one replica. A permit is told at its end whether the call succeeded, and null is a refusal. */
interface Peer {

    Consumer<Boolean> FREE = succeeded -> {};

    Peer NONE = new Peer() {};

    default @Nullable Consumer<Boolean> admit() {
        return FREE;
    }

    default @Nullable Consumer<Boolean> call(Service service) {
        return FREE;
    }

    /** For one call: the wait after each failure that is safe to repeat, which is negative when it is to give up. */
    default ToLongFunction<AttemptResult> retries() {
        return result -> Protection.Call.NO;
    }

    default void close() {}
}
