package io.sentinel.it.contract;

import io.sentinel.Sentinel;
import io.sentinel.time.ManualTimeSource;
import java.util.List;

/** The contract, for an application that is already running when the test is made. */
public abstract class RunningContract extends AdapterContract {

    private final Sentinel engine;
    private final ManualTimeSource time;
    private final Backend backend;
    private final boolean inbound;
    private final List<String> resources;

    protected RunningContract(
            Sentinel engine, ManualTimeSource time, Backend backend, boolean inbound, String... resources) {
        this.engine = engine;
        this.time = time;
        this.backend = backend;
        this.inbound = inbound;
        this.resources = List.of(resources);
    }

    @Override
    protected final Sentinel engine() {
        return engine;
    }

    @Override
    protected final ManualTimeSource time() {
        return time;
    }

    @Override
    protected final Backend backend() {
        return backend;
    }

    @Override
    protected final boolean inbound() {
        return inbound;
    }

    @Override
    protected final List<String> resources() {
        return resources;
    }
}
