package io.sentinel.internal.overload;

import io.sentinel.spi.Priority;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Counts the places that are taken, and who asked for one, but only while there is a limit. Thread-safe. */
final class Gate {

    private final AtomicInteger taken = new AtomicInteger();
    private final LongAdder critical = new LongAdder();
    private final LongAdder normal = new LongAdder();
    private final LongAdder sheddable = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private volatile boolean counting;

    /** Says whether there is room under the limit, and if so takes {@code places} of it, which is 1 or 0. */
    boolean enter(Priority priority, int limit, int places) {
        (priority == Priority.CRITICAL ? critical : priority == Priority.NORMAL ? normal : sheddable).increment();
        for (int current = taken.get(); current < limit; current = taken.get()) {
            if (taken.compareAndSet(current, current + places)) {
                return true;
            }
        }
        refused.increment();
        return false;
    }

    void leave() {
        if (counting) {
            taken.decrementAndGet();
        }
    }

    int taken() {
        return taken.get();
    }

    /** Corrects the count by a difference, which keeps what other threads have done since it was read. */
    void correct(int difference, boolean count) {
        taken.addAndGet(difference);
        counting = count;
    }

    /** The calls since the last time. */
    Demand drain() {
        return new Demand(
                (double) critical.sumThenReset(),
                (double) normal.sumThenReset(),
                (double) sheddable.sumThenReset(),
                (double) refused.sumThenReset());
    }
}
