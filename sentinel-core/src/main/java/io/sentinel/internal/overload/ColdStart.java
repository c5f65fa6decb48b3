package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.internal.Services;
import io.sentinel.spi.Priority;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Covers the calls of endpoints that have no baseline yet, as in a process that is flooded from its first request.
 *
 * <p>Their number says nothing: they may be streams, or the normal load of a large service. They are capped only on
 * other evidence, which is that they wait for the CPU, or that even the quickest of them keeps getting slower.
 * Apart from the gate, only the thread that closes rounds uses it.
 */
final class ColdStart {

    /** Fewer new calls than this are harmless, and more are enough to measure them. */
    private static final int CAP = 32;

    /** The calls overrun the CPU when so many threads for each of them wait for a core. */
    private static final double WAITING_PER_CALL = 0.5;

    /** The time between readings of those threads. */
    private static final long CPU_READING_NANOS = 10 * MILLISECOND;

    /** Threads that one lock or pause has held up want a core together, so several readings must agree. */
    private static final int CPU_READINGS = 3;

    /** The ended calls times the squared slope. Fewer can all be slow by chance. From simulation of long polls. */
    private static final double ENOUGH_EVIDENCE = 7;

    /** A load of 1.7 times the capacity makes the wait rise by this much for each unit of time. Less can wait. */
    private static final double RISING = 0.4;

    /** The calls that are tested together, so that one of a slower kind does not look like a step. */
    private static final int BATCH = 2;

    /** A smaller rise may be the scheduler's doing. */
    private static final double LEAST_RISE_NANOS = 30.0 * MILLISECOND;

    /** A rise of this much is enough however slow the first calls were, as each further call is then a lot of work. */
    private static final double PLAIN_RISE_NANOS = 150.0 * MILLISECOND;

    /**
     * The lag must grow by this factor, which the spread of one kind of call does not explain. Doing so in one step
     * starts the test anew, unless it is within one endpoint, as that may be a slower kind of call.
     */
    private static final double STEP = 2.5;

    final Gate gate = new Gate();

    private final @Nullable Services services;
    private volatile int saturatedReadings;
    private volatile boolean readingCpu;

    // Of the calls that have ended since the last test.
    private final LatencyStats batch = new LatencyStats();
    private boolean slowed;
    private double quickest = Double.MAX_VALUE;

    /** The age of the youngest call that has ended, when one last did. No call that came after it has ended. */
    private double lag;

    private long lagAt;

    // Since the lag began to rise.
    private long riseAt;
    private double firstLag;
    private final LatencyStats ended = new LatencyStats();

    /** Without {@code services} the CPU is not read. */
    ColdStart(@Nullable Services services) {
        this.services = services;
    }

    /** The cap while a bottleneck sheds. Critical calls have as many places again to themselves. */
    static int capFor(Priority priority) {
        return priority == Priority.CRITICAL ? 2 * CAP : CAP;
    }

    /** {@code baselineNanos} is what their endpoint's earlier calls took, or 0. */
    void ended(int calls, double nanos, double baselineNanos) {
        batch.add(calls, nanos);
        slowed |= baselineNanos > 0 && nanos > STEP * baselineNanos;
        quickest = Math.min(quickest, nanos);
    }

    /** Takes in a round, and says whether the endpoints without a sure baseline overrun the service. */
    boolean isOverrun(List<Endpoint> endpoints, long now) {
        int inFlight = 0;
        int overtaken = 0;
        int capped = 0;
        for (Endpoint endpoint : endpoints) {
            inFlight += endpoint.isUnproven() ? endpoint.open() : 0;
            if (endpoint.kind() == StreamDetector.Kind.NEW) {
                capped += endpoint.open();
                overtaken += endpoint.streams.overtaken();
            }
        }
        gate.correct(capped);
        boolean rising = batch.calls() >= BATCH && isLagRising(inFlight, now);
        if (inFlight < CAP) {
            saturatedReadings = 0;
            return false;
        }
        readCpu(inFlight);
        // A pool is served in order, so only as many calls are overtaken as it has workers.
        return saturatedReadings >= CPU_READINGS || (rising && overtaken <= ended.calls());
    }

    private boolean isLagRising(int inFlight, long now) {
        boolean otherKind = quickest > STEP * lag && !slowed;
        lag = otherKind ? quickest : Math.min(quickest, lag + (double) (now - lagAt));
        lagAt = now;
        if (inFlight < CAP || lag < firstLag || otherKind) {
            riseAt = now;
            firstLag = lag;
            ended.clear();
        }
        ended.add(batch);
        batch.clear();
        slowed = false;
        quickest = Double.MAX_VALUE;
        double slope = (lag - firstLag) / Math.max(1, now - riseAt);
        double neededRise = Math.max(LEAST_RISE_NANOS, Math.min(PLAIN_RISE_NANOS, (STEP - 1) * firstLag));
        // In a queue all calls wait alike, so even the quickest is soon slower than the earlier ones were on average.
        boolean risen = lag > Math.max(ended.mean(), firstLag + neededRise);
        return risen && slope > RISING && ended.calls() * slope * slope >= ENOUGH_EVIDENCE;
    }

    /** In the background, as a monitor may be the application's own code. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // One reading runs at a time.
    private void readCpu(int inFlight) {
        Services engine = services;
        if (engine == null || readingCpu) {
            return;
        }
        readingCpu = true;
        engine.callBackAfter(CPU_READING_NANOS, due -> {
            try {
                boolean saturated = due && engine.monitor().threadsWaitingForCpu() >= WAITING_PER_CALL * inFlight;
                saturatedReadings = saturated ? saturatedReadings + 1 : 0;
            } catch (Throwable fault) {
                engine.faults().report(engine.monitor(), fault);
            } finally {
                readingCpu = false;
            }
        });
    }
}
