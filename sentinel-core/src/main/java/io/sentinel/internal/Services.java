package io.sentinel.internal;

import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.spi.QuotaResolver;
import io.sentinel.spi.RequestParts;
import io.sentinel.spi.SentinelSettings;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.TimeSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** What the parts of one engine share. */
public record Services(
        SentinelSettings settings,
        EngineClock clock,
        Timer waits,
        Callbacks callbacks,
        FaultLog faults,
        Listeners listeners,
        SystemMonitor monitor,
        KeyMemory keyMemory,
        Map<String, QuotaResolver> quotaResolvers,
        AtomicReference<RequestParts> threadUser)
        implements AutoCloseable {

    public static Services create(SentinelSettings settings, TimeSource time, SystemMonitor monitor) {
        FaultLog faults = new FaultLog();
        return new Services(
                settings,
                new EngineClock(time),
                new Timer("sentinel-timer", time),
                new Callbacks(time),
                faults,
                new Listeners(faults),
                monitor,
                new KeyMemory(settings.keyMemoryBytes()),
                new ConcurrentHashMap<>(),
                new AtomicReference<>(RequestParts.NONE));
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
