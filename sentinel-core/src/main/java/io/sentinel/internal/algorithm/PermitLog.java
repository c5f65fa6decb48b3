package io.sentinel.internal.algorithm;

/**
 * When each permit of a {@link SlidingWindow} was booked, oldest first, in bounded space. Not thread-safe.
 *
 * <p>Permits are kept in runs. Up to a capacity of 128 a run is one instant, and times are exact. Above it, a run
 * gathers a hundredth of the window and keeps two upper bounds on the time of its i-th permit: the run's last booking,
 * and the line {@code base + i * spacing}, where spacing is the limit's even pace and base is as low as the bookings
 * allow. The first is tight for bursts and the second for punctual callers, and {@link #timeOf} takes the lower. So a
 * window of any capacity needs about 100 runs of 24 bytes, and an idle one almost nothing.
 *
 * <p>A cost that does not fit is owed, and each permit that comes back is booked again at once to repay it. So the log
 * is full for as long as anything is owed. At 100 a minute, a cost of 250 leaves no permit free for two minutes.
 */
final class PermitLog {

    private static final int EXACT_CAPACITY = 128;
    private static final int RUNS_PER_WINDOW = 100;

    private static final int COUNT = 0;
    private static final int LAST = 1;
    private static final int BASE = 2;
    private static final int FIELDS = 3;
    private static final int FIXED_BYTES = 96;

    private long[] ring = new long[FIELDS];
    private int head;
    private int runs;
    private long held;
    private long owed;

    private long capacity;
    private long windowNanos;
    private double spacingNanos;

    /** The newest run takes further bookings up to this time. */
    private long openUntil;

    private long expiredThrough;

    /** May be read without the lock. */
    int bytes() {
        return FIXED_BYTES + ring.length * Long.BYTES;
    }

    /** The permits that are held or owed. */
    long used() {
        return held + owed;
    }

    boolean isInDebt() {
        return owed > 0;
    }

    long windowNanos() {
        return windowNanos;
    }

    long capacity() {
        return capacity;
    }

    /** The time of the latest booking; 0 if there is none. */
    long newest() {
        return runs == 0 ? 0 : ring[at(runs - 1) + LAST];
    }

    /** Adopts the limit, and drops the runs that have come back. */
    void advance(Limit limit, long now) {
        // A run that lingers changes no answer, so while bookings join the newest one the oldest is left alone.
        if (now > openUntil || owed > 0) {
            expire(now);
        }
        if (limit.capacity() != capacity || limit.windowNanos() != windowNanos) {
            capacity = limit.capacity();
            windowNanos = limit.windowNanos();
            spacingNanos = windowNanos / (double) Math.max(1, capacity);
            // The lines were drawn at the old pace, so only the other bound still holds.
            for (int run = 0; run < runs; run++) {
                ring[at(run) + BASE] = ring[at(run) + LAST];
            }
            repay(now);
        }
    }

    void expire(long now) {
        while (runs > 0 && ring[head + LAST] + windowNanos <= now) {
            expiredThrough = ring[head + LAST];
            held -= ring[head + COUNT];
            head = at(1);
            runs--;
            if (owed > 0) {
                repay(expiredThrough + windowNanos);
                skipRepaidWindows(now);
            }
        }
    }

    /** Books as much of the debt as fits. A limit of 0 could never repay it, and forgives it. */
    private void repay(long time) {
        long paid = Math.max(0, Math.min(owed, capacity - held));
        add(paid, time);
        owed = capacity == 0 ? 0 : owed - paid;
    }

    /** A full log that has repaid a debt for whole windows looks as it did, only so much later. */
    private void skipRepaidWindows(long now) {
        long windows = owed > 0 && held == capacity ? Math.min(owed / capacity, (now - newest()) / windowNanos) : 0;
        if (windows > 0) {
            for (int run = 0; run < runs; run++) {
                ring[at(run) + LAST] += windows * windowNanos;
                ring[at(run) + BASE] += windows * windowNanos;
            }
            openUntil = Long.MIN_VALUE;
            owed -= windows * capacity;
        }
    }

    /** Books the permits that fit, and owes the others up to {@code mostOwed}. */
    void addOrOwe(long permits, long mostOwed, long now) {
        long fitting = Math.max(0, Math.min(permits, capacity - held));
        add(fitting, now);
        if (capacity > 0) {
            owed = Math.max(owed, Math.min(mostOwed, owed + permits - fitting));
        }
    }

    /** Permits that were taken before this can no longer be removed. */
    void clear() {
        expiredThrough = Math.max(expiredThrough, newest());
        runs = 0;
        held = 0;
        owed = 0;
    }

    /** A time no earlier than the booking of the held or owed permit at {@code index}, where 0 is the oldest. */
    long timeOf(long index) {
        if (index >= held) {
            // Only a limit that was lowered far under a debt can take this long.
            long windows = Math.min(index / held, Limit.CENTURY_NANOS / windowNanos);
            return timeOf(index % held) + windows * windowNanos;
        }
        int run = 0;
        long inRun = index;
        while (inRun >= ring[at(run) + COUNT]) {
            inRun -= ring[at(run++) + COUNT];
        }
        return Math.min(ring[at(run) + LAST], ring[at(run) + BASE] + paced(inRun));
    }

    /** Books permits at {@code time}, or with the latest booking if that is later, which keeps the log in order. */
    void add(long permits, long time) {
        if (permits == 0) {
            return;
        }
        if (runs == 0 || time > openUntil) {
            addRun(permits, Math.max(time, newest()));
        } else {
            int tail = at(runs - 1);
            ring[tail + LAST] = Math.max(ring[tail + LAST], time);
            ring[tail + BASE] = Math.max(ring[tail + BASE], ring[tail + LAST] - paced(ring[tail + COUNT]));
            ring[tail + COUNT] += permits;
        }
        // Last, so that a stack overflow above cannot leave permits held that no run will ever give back.
        held += permits;
    }

    private void addRun(long permits, long time) {
        if (runs * FIELDS == ring.length) {
            grow();
        }
        int tail = at(runs);
        runs++;
        ring[tail + COUNT] = permits;
        ring[tail + LAST] = time;
        ring[tail + BASE] = time;
        // Permits that are charged without being checked could otherwise fill an exact log without bound.
        boolean exact = capacity <= EXACT_CAPACITY && runs <= 2 * EXACT_CAPACITY;
        openUntil = exact ? time : time + windowNanos / RUNS_PER_WINDOW;
    }

    /**
     * Removes permits that were booked at or after {@code takenAt}, the earliest such first. If those are not the very
     * ones that were taken, what remains is later than the truth, which is the safe side.
     */
    void remove(long permits, long takenAt) {
        if (takenAt <= expiredThrough) {
            return;
        }
        int run = runs;
        while (run > 0 && ring[at(run - 1) + LAST] >= takenAt) {
            run--;
        }
        for (long left = permits; left > 0 && run < runs; run++) {
            int slot = at(run);
            long removed = Math.min(left, ring[slot + COUNT]);
            ring[slot + COUNT] -= removed;
            // The run's later permits move down the line, so the line moves up.
            ring[slot + BASE] = Math.min(ring[slot + LAST], ring[slot + BASE] + paced(removed) + 1);
            held -= removed;
            left -= removed;
        }
        while (runs > 0 && ring[at(runs - 1) + COUNT] == 0) {
            runs--;
            openUntil = Long.MIN_VALUE;
        }
        repay(takenAt);
    }

    private long paced(long permits) {
        return (long) Math.min((double) windowNanos, permits * spacingNanos);
    }

    private int at(int run) {
        int slot = head + run * FIELDS;
        return slot < ring.length ? slot : slot - ring.length;
    }

    private void grow() {
        long[] larger = new long[(runs + Math.min(runs, 8)) * FIELDS];
        System.arraycopy(ring, head, larger, 0, ring.length - head);
        System.arraycopy(ring, 0, larger, ring.length - head, head);
        ring = larger;
        head = 0;
    }
}
