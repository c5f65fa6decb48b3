package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.internal.Services;
import org.jspecify.annotations.Nullable;

/**
 * Covers the calls of endpoints that have no baseline yet, as in a process that is flooded from its first request.
 *
 * <p>Their number says nothing: they may be streams, or the normal load of a large service. They are capped only on
 * other evidence, which is that the CPU is used up, or that even the quickest of them keeps getting slower, as CoDel
 * and TIMELY have it. Apart from the gate, only the thread that closes rounds uses it.
 */
final class ColdStart {

    /** Fewer new calls than this are harmless, and more are enough to measure them. */
    private static final int CAP = 32;

    /** From this usage on, more calls only slow each other down. */
    private static final double CPU_USED_UP = 0.95;

    /** The time between readings of the CPU. The kernel counts its usage in steps of up to 10 ms. */
    private static final long CPU_READING_NANOS = 20 * MILLISECOND;

    /** The first reading covers the time before the crowd, so a second must confirm it. */
    private static final int CPU_READINGS = 2;

    /** The ended calls times the squared slope. Fewer can all be slow by chance. From simulation of long polls. */
    private static final double ENOUGH_ENDED = 7;

    /** A load of 1.7 times the capacity makes the wait rise by this much for each unit of time. Less can wait. */
    private static final double RISING = 0.4;

    /** The calls that are tested together, so that one of a slower kind does not look like a step. */
    private static final int BATCH = 2;

    /** A smaller rise may be the scheduler's doing. */
    private static final double LEAST_RISE_NANOS = 30.0 * MILLISECOND;

    /** The lag must grow by this factor, which the spread of one kind of call does not explain. Doing so in one step
     * starts the test anew, unless it is within one endpoint, as that may be a slower kind of call. */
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

    /** The cap while a bottleneck sheds. */
    static int cap() {
        return CAP;
    }

    /** {@code baselineNanos} is what their endpoint's earlier calls took, or 0. */
    void ended(int calls, double nanos, double baselineNanos) {
        batch.add(calls, nanos);
        slowed |= baselineNanos > 0 && nanos > STEP * baselineNanos;
        quickest = Math.min(quickest, nanos);
    }

    /**
     * Takes in a round, and says whether the new endpoints overrun the service.
     *
     * @param inFlight their calls in flight
     * @param overtaken those of them that began before one that has ended
     */
    boolean isOverrun(int inFlight, int overtaken, long now) {
        boolean queued = batch.calls() >= BATCH
                && isLagRising(inFlight, now)
                // A queue is served in order, so only as many calls are overtaken as there are workers.
                && overtaken <= ended.calls();
        if (inFlight < CAP) {
            saturatedReadings = 0;
            return false;
        }
        readCpu();
        // A busy CPU is no overload while other calls keep ending, as when streams open beside them.
        boolean ending = now - lagAt < Math.max(LEAST_RISE_NANOS, lag);
        return queued || (saturatedReadings >= CPU_READINGS && !ending);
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
        // In a queue all calls wait alike, so even the quickest is soon slower than the earlier ones were on average.
        boolean risen = lag > Math.max(ended.mean(), Math.max(STEP * firstLag, firstLag + LEAST_RISE_NANOS));
        return risen && slope > RISING && ended.calls() * slope * slope >= ENOUGH_ENDED;
    }

    /** In the background, as a monitor may be the application's own code. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // One reading runs at a time.
    private void readCpu() {
        Services engine = services;
        if (engine == null || readingCpu) {
            return;
        }
        readingCpu = true;
        engine.callBackAfter(CPU_READING_NANOS, due -> {
            try {
                saturatedReadings = due && engine.monitor().cpuUsage() >= CPU_USED_UP ? saturatedReadings + 1 : 0;
            } catch (Throwable fault) {
                engine.faults().report(engine.monitor(), fault);
            } finally {
                readingCpu = false;
            }
        });
    }
}
