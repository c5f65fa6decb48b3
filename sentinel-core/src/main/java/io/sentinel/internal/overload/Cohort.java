package io.sentinel.internal.overload;

import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import java.util.concurrent.atomic.LongAdder;

/**
 * The calls of one endpoint that were admitted in one round, and the permit of each of them. Knowing when they began
 * gives the age of the calls in flight without a record for each.
 */
final class Cohort implements Permit {

    final Endpoint endpoint;
    final Round round;
    final long openedAt;

    /** Whether there is any limit or cap that its calls could meet. */
    final boolean limited;

    /** Whether its endpoint hangs and has a cap of its own, and how much of that earlier calls have taken. */
    final boolean stuck;

    final int openBefore;

    final Ends successes = new Ends();

    /** Failed and abandoned calls, whose times have nothing to do with those of successes. */
    final Ends others = new Ends();

    private final Gate gate;
    private final Gate newcomerGate;
    private final LongAdder started = new LongAdder();

    // Which gate its calls leave by, if any.
    volatile boolean holdsPlaces;
    volatile boolean newcomer;

    // The ledger's own.
    int open;
    boolean quiet;
    boolean onTrial;
    boolean seen;

    /** The time at which a trial or probe booked each of the calls that it did not wait for, or 0. */
    double bookedNanos;

    Cohort(Endpoint endpoint, Round round, Gate gate, Gate newcomerGate, long now) {
        this.endpoint = endpoint;
        this.round = round;
        this.gate = gate;
        this.openedAt = now;
        this.newcomerGate = newcomerGate;
        this.newcomer = endpoint.isNewcomer();
        this.stuck = round.wary() && endpoint.standing() == Endpoint.Standing.STUCK;
        this.openBefore = endpoint.open();
        this.limited = round.limits() != null || (newcomer && round.wary());
        this.holdsPlaces = endpoint.holdsPlaces();
    }

    void start() {
        started.increment();
    }

    long started() {
        return started.sum();
    }

    /** Its calls in flight at this moment, for any thread. */
    long inFlight() {
        long starts = started.sum();
        long ends = successes.count() + others.count();
        // The counts of ends wrap around, so only the low bits of the difference mean anything.
        return (starts - ends) << Ends.CALLS_SHIFT >> Ends.CALLS_SHIFT;
    }

    @Override
    public void cancel(Call call) {
        started.decrement();
        leave();
    }

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        (outcome == Outcome.SUCCESS ? successes : others).add(endNanos - call.nanos());
        leave();
    }

    private void leave() {
        if (holdsPlaces) {
            gate.leave();
        } else if (newcomer) {
            newcomerGate.leave();
        }
    }

    /**
     * Takes in what has happened since the last reading. Starts are read first, here and above, so that a reader who is
     * held up counts too few calls in flight and never too many.
     */
    void read() {
        long starts = started.sum();
        successes.read();
        others.read();
        open = (int) Math.max(0, starts - successes.total - others.total);
    }

    /**
     * Calls and their time in one striped add: 24 bits of calls above 40 bits of about a microsecond each. Only the
     * growth between two readings has to fit, which is 16 million calls and 13 days.
     */
    static final class Ends {

        private static final int CALLS_SHIFT = 40;
        private static final int UNIT_SHIFT = 10;
        private static final long LONGEST = 1L << 26;

        private final LongAdder packed = new LongAdder();
        private long before;
        private long total;

        /** The calls that the last reading found, and their mean time. */
        int calls;

        double meanNanos;

        void add(long nanos) {
            packed.add((1L << CALLS_SHIFT) + Math.min(LONGEST, (nanos >> UNIT_SHIFT) + 1));
        }

        /** All so far, modulo 24 bits. */
        long count() {
            return packed.sum() >>> CALLS_SHIFT;
        }

        void read() {
            long growth = packed.sum() - before;
            before += growth;
            calls = (int) (growth >>> CALLS_SHIFT);
            total += calls;
            meanNanos = calls == 0 ? 0 : (double) ((growth & ((1L << CALLS_SHIFT) - 1)) << UNIT_SHIFT) / calls;
        }
    }
}
