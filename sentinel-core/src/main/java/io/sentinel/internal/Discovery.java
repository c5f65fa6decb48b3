package io.sentinel.internal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds extensions through {@link ServiceLoader}. One that cannot be loaded is reported and hides no other. */
public record Discovery(@Nullable ClassLoader loader, FaultLog faults) {

    /** A class path that cannot be read fails every time it is asked. */
    private static final int MAX_FAILURES = 100;

    public <T> List<T> find(Class<T> type) {
        List<T> found = new ArrayList<>();
        if (loader == null) {
            return found;
        }
        Iterator<T> providers = ServiceLoader.load(type, loader).iterator();
        for (int failures = 0; failures < MAX_FAILURES; ) {
            try {
                if (!providers.hasNext()) {
                    break;
                }
                found.add(providers.next());
            } catch (ServiceConfigurationError | LinkageError e) {
                failures++;
                faults.warnOnce("An extension cannot be loaded, and is left out: " + e
                        + (e.getCause() == null ? "" : ", caused by " + e.getCause()));
            }
        }
        return found;
    }
}
