package io.sentinel.internal;

import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.TimeSource;
import java.util.function.Consumer;

/** What the parts of one engine share. */
public record Services(
        Settings settings,
        EngineClock clock,
        Timer waits,
        Callbacks callbacks,
        Faults faults,
        Listeners listeners,
        SystemMonitor monitor)
        implements AutoCloseable {

    public static Services create(Settings settings, TimeSource time, SystemMonitor monitor) {
        Faults faults = new Faults();
        return new Services(
                settings,
                new EngineClock(time),
                new Timer("sentinel-timer", time),
                new Callbacks(time),
                faults,
                new Listeners(faults),
                monitor);
    }

    /** Like {@link Timer#after}, for an action that may block or may run an application's code. */
    public Timer.Alarm callBackAfter(long delayNanos, Consumer<Boolean> action) {
        return waits.after(delayNanos, due -> callbacks.execute(() -> action.accept(due)));
    }

    @Override
    public void close() {
        waits.close();
        callbacks.close();
    }
}
