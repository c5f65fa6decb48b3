package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one replica has to protect itself and its calls. */
interface Protection {

    /** Null if the request is refused. */
    @Nullable
    Admitted admit(Message message);

    default void close() {}

    /** A request that the replica is handling. */
    interface Admitted {

        Call call(Service service);

        void end(Outcome outcome);
    }

    /** One call to another service, with its attempts. */
    interface Call {

        /** Refused locally, or not to be retried. */
        long NO = -1;

        Replica choose(List<Replica> replicas);

        /** Returns the attempt's time-out, or {@link #NO}. */
        long begin(Replica replica, Message message);

        /** Returns the wait before another attempt, or {@link #NO}. */
        long end(AttemptResult result, Message message);
    }
}
