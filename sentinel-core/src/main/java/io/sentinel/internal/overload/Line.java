package io.sentinel.internal.overload;

import io.sentinel.spi.ServerQueue;
import org.jspecify.annotations.Nullable;

/**
 * Counts the requests in the server's own queue as calls in flight. Thread-safe.
 *
 * <p>A request can only be refused once it has a thread, and refusing takes time on that thread. Clients that come
 * straight back can keep the line long whatever is refused, so it must never be able to close the service. It therefore
 * counts only while admitted calls hold most of the threads, and only by the share of it that will be admitted.
 */
final class Line {

    private static final double MOST = 0.75;

    private volatile @Nullable ServerQueue queue;

    void watch(ServerQueue watched) {
        queue = watched;
    }

    /** How many of the waiting requests count, when so many calls are inside. */
    int counted(int inside, double admittedShare) {
        ServerQueue watched = queue;
        return watched == null || inside < Math.max(1, (int) (MOST * watched.threads()))
                ? 0
                : (int) (watched.waiting() * admittedShare);
    }
}
