package io.sentinel.internal;

import io.sentinel.spi.CallbackFaults;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports what must not reach a caller: faults of the engine and of its extensions. Each kind is logged once, since a
 * fault on the request path would otherwise flood the log at the rate of the traffic.
 */
public final class FaultLog {

    public static final System.Logger LOG = System.getLogger("io.sentinel");

    private static final int MOST_WARNINGS = 1000;

    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    private final Map<Class<?>, CallbackFaults> bySource = new ConcurrentHashMap<>();

    /** {@code source} is the object that threw; one report is made for each class of it and of the fault. */
    public void report(Object source, Throwable fault) {
        bySource.computeIfAbsent(source.getClass(), type -> new CallbackFaults(type, "Calls go on without it"))
                .report(fault);
    }

    /** Logs a warning unless the same text has been logged before. */
    public void warnOnce(String message) {
        if (!warned.contains(message) && warned.size() < MOST_WARNINGS && warned.add(message)) {
            LOG.log(Level.WARNING, message);
        }
    }

    /** Runs {@code work} on behalf of {@code source}, and reports whatever it throws. */
    public void isolate(Object source, Runnable work) {
        try {
            work.run();
        } catch (Throwable fault) {
            report(source, fault);
        }
    }
}
