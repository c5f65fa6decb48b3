package io.sentinel.internal;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports what must not reach a caller: faults of the engine and of its extensions. Each kind is logged once, since a
 * fault on the request path would otherwise flood the log at the rate of the traffic.
 */
public final class Faults {

    public static final System.Logger LOG = System.getLogger("io.sentinel");

    private static final int MAX_KINDS = 1000;

    private final Set<Object> reported = ConcurrentHashMap.newKeySet();

    /** {@code source} is the object that threw; one report is made for each class of it and of the fault. */
    public void report(Object source, Throwable fault) {
        if (isNew(List.of(source.getClass(), fault.getClass()))) {
            logError(
                    source.getClass().getName()
                            + " failed. Calls go on without it, and this fault is not logged again.",
                    fault);
        }
    }

    /** Logs a fault without ever throwing: a logger reads the fault's message, which is an application's code too. */
    private static void logError(String message, Throwable fault) {
        try {
            LOG.log(Level.ERROR, message, fault);
        } catch (Throwable unreadable) {
            LOG.log(Level.ERROR, message + " It threw a " + fault.getClass().getName() + " that cannot be printed.");
        }
    }

    /** Logs a warning unless the same text has been logged before. */
    public void warnOnce(String message) {
        if (isNew(message)) {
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

    private boolean isNew(Object kind) {
        return !reported.contains(kind) && reported.size() < MAX_KINDS && reported.add(kind);
    }
}
