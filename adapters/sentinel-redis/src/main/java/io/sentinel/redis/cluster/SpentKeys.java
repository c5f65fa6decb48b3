package io.sentinel.redis.cluster;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The usage of spent counters that have gone idle, so that an outage does not reopen them. The oldest make way. */
final class SpentKeys {

    /** About 5 MB. */
    private static final int MOST = 50_000;

    private final Map<Long, Usage> byNumber = new LinkedHashMap<>();

    synchronized void keep(long number, Usage usage) {
        byNumber.put(number, usage);
        if (byNumber.size() > MOST) {
            byNumber.remove(byNumber.keySet().iterator().next());
        }
    }

    synchronized void forget(long number) {
        byNumber.remove(number);
    }

    synchronized @Nullable Usage find(long number) {
        return byNumber.get(number);
    }
}
