package io.sentinel.spi;

import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Logs the faults of an application's callbacks. Each kind is logged once, since a fault on the request path would
 * otherwise flood the log at the rate of the traffic.
 */
public final class CallbackFaults {

    private static final System.Logger LOG = System.getLogger("io.sentinel");
    private static final int CAUSES_SEARCHED = 10;

    private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();
    private final String message;

    /** {@code consequence} says what is done without the callback's answer. */
    public CallbackFaults(Class<?> callback, String consequence) {
        String name = callback.isInterface() ? callback.getSimpleName() : callback.getName();
        this.message = "The " + name + " failed. " + consequence + ", and this fault is not logged again.";
    }

    /** Never throws, whatever the fault's own methods do. */
    public void report(Throwable fault) {
        if (reported.add(rootOf(fault).getClass())) {
            try {
                LOG.log(Level.ERROR, message, fault);
            } catch (Throwable unreadable) {
                LOG.log(
                        Level.ERROR,
                        message + " It threw a " + fault.getClass().getName() + " that cannot be printed.");
            }
        }
    }

    private static Throwable rootOf(Throwable fault) {
        try {
            return Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                    .limit(CAUSES_SEARCHED)
                    .reduce(fault, (outer, inner) -> inner);
        } catch (Throwable unreadable) {
            return fault;
        }
    }
}
