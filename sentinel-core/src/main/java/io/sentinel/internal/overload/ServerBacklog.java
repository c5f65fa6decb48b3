package io.sentinel.internal.overload;

import io.sentinel.spi.Call;
import io.sentinel.spi.ServerQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server's own queue and threads add to the picture. Thread-safe.
 *
 * <p>Waiting requests count as calls in flight. But a request can only be refused once it has a thread, and refusing
 * takes time on that thread. Clients that come straight back can so keep the queue long whatever is refused, and it must
 * never be able to close the service. It therefore counts only while admitted calls hold most of the threads, and only
 * by the share of it that will be admitted.
 */
final class ServerBacklog {

    /** This share of the threads is most of them. */
    static final double MOST_THREADS = 0.75;

    private volatile @Nullable ServerQueue queue;

    // Of the last round.
    private volatile @Nullable Bottleneck cause;
    private volatile int othersInFlight;
    private volatile double admittedShare = 1;
    private volatile double throughput;
    private volatile double useful;

    void watch(ServerQueue watched) {
        queue = watched;
    }

    /** Whether the call came through the server, and its threads are known. Virtual ones are not. */
    boolean serves(Call call) {
        ServerQueue watched = queue;
        return watched != null && watched.serves(call.request()) && watched.threads() > 0;
    }

    /** How many threads the server may have; 0 if that is not known. */
    int threads() {
        ServerQueue watched = queue;
        return watched == null ? 0 : watched.threads();
    }

    /** How many of them are in use; 0 if that is not known. */
    int busyThreads() {
        ServerQueue watched = queue;
        return watched == null ? 0 : watched.busy();
    }

    /** Lays the queue on the bottleneck whose calls hold the most threads, as shedding those frees the most. */
    void read(List<Bottleneck> bottlenecks, List<Endpoint> endpoints) {
        ServerQueue watched = queue;
        if (watched == null) {
            return;
        }
        Bottleneck largest = bottlenecks.get(0);
        for (Bottleneck each : bottlenecks) {
            largest = held(each) > held(largest) ? each : largest;
        }
        int inFlight = 0;
        for (Endpoint endpoint : endpoints) {
            inFlight += endpoint.open() + endpoint.lingering();
        }
        cause = largest;
        othersInFlight = inFlight - largest.sample().inFlight;
        admittedShare = largest.load.admittedShare();
        throughput = largest.load.recentThroughput();
        useful = largest.load.mostUseful();
        largest.sample().inServerQueue = waiting(largest, largest.sample().inFlight);
    }

    private static double held(Bottleneck bottleneck) {
        return bottleneck.sample().inFlight + bottleneck.load.useful();
    }

    /** How many waiting requests count toward a bottleneck that has so many calls in flight. */
    int waiting(Bottleneck bottleneck, int inFlight) {
        ServerQueue watched = queue;
        if (watched == null || !bottleneck.equals(cause)) {
            return 0;
        }
        double most = MOST_THREADS * watched.threads();
        double forThreads =
                inFlight + othersInFlight >= Math.max(1, (int) most) ? watched.waiting() * admittedShare : 0;
        // A call on an event loop may end before the next begins, so U stands for the calls that hold the threads.
        double forLoops = useful >= most ? watched.delayNanos() * throughput : 0;
        return (int) (forThreads + forLoops);
    }

    /** About how long a request that gets its thread now has waited for it. */
    long waitNanos() {
        ServerQueue watched = queue;
        double rate = throughput / Math.max(Double.MIN_NORMAL, admittedShare);
        return watched == null ? 0 : watched.delayNanos() + (rate == 0 ? 0 : (long) (watched.waiting() / rate));
    }
}
