package io.sentinel.internal;

import io.sentinel.spi.InitFunc;
import io.sentinel.spi.InitOrder;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Runs an engine's {@link InitFunc}s, once. */
public final class InitFuncs {

    private enum State {
        /** They use the static API, so they wait until that leads to this engine. */
        NOT_REGISTERED,
        DUE,
        DONE
    }

    private final Discovery discovery;
    private final AtomicReference<State> state = new AtomicReference<>(State.NOT_REGISTERED);

    public InitFuncs(Discovery discovery) {
        this.discovery = discovery;
    }

    public void registered() {
        state.compareAndSet(State.NOT_REGISTERED, State.DUE);
    }

    /** What has run for the default engine does not run again for its heir. */
    public void adopt(InitFuncs earlier) {
        if (earlier.state.get() == State.DONE) {
            state.set(State.DONE);
        }
    }

    /** Calls on other threads do not wait for this: an init function may be slow, or may itself wait for a call. */
    public void runIfDue() {
        if (state.get() != State.DUE || !state.compareAndSet(State.DUE, State.DONE)) {
            return;
        }
        List<InitFunc> funcs = discovery.find(InitFunc.class);
        funcs.sort(Comparator.comparingInt(InitFuncs::orderOf));
        for (InitFunc func : funcs) {
            try {
                func.init();
            } catch (Throwable fault) {
                discovery.faults().report(func, fault);
            }
        }
    }

    private static int orderOf(InitFunc func) {
        InitOrder order = func.getClass().getAnnotation(InitOrder.class);
        return order == null ? Integer.MAX_VALUE : order.value();
    }
}
