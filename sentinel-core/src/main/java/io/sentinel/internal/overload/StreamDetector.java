package io.sentinel.internal.overload;

import java.util.List;

/**
 * Tells whether one endpoint's calls are work, or streams and long polls. A queue holds up all calls, so where later
 * ones are answered at once, the open ones are parked on purpose. Only the thread that closes rounds uses it, unless a
 * method says otherwise.
 */
final class StreamDetector {

    /** How far an endpoint's calls can be used to measure a queue. */
    enum Kind {
        /** Too few have ended to tell them from streams. {@link ColdStart} covers them. */
        NEW,
        /** Most have ended, so they take places under a limit. The baseline still learns from every call. */
        MEASURED,
        /** Nearly all have ended. From now on only calls that met no queue teach the baseline. */
        SETTLED,
        /** Streams and long polls, whose number says nothing about load. They take no places. */
        LASTING
    }

    /** Ended calls for each open one that they have overtaken. A long poll leaves more open than this allows. */
    private static final int ENDED_TO_MEASURE = 3;

    /** The same for the tail, which must be in a baseline before that is relied on. */
    private static final int ENDED_TO_SETTLE = 16;

    /** An endpoint that parks this share of its calls past the horizon is mostly parked calls, by time. */
    private static final double PARKED_SHARE = 0.1;

    /** The share must fall this far before it is measured again, so that it does not go back and forth. */
    private static final double UNPARKED_SHARE = PARKED_SHARE / 4;

    /** The calls over which that share is taken, so that one leaked entry does not decide it. */
    private static final double PARKED_MEMORY_CALLS = 32;

    /** A call that began this part of the horizon after an open one, and ended promptly, was not queued behind it. */
    private static final double OVERTAKING_LEAD = 0.1;

    private final long horizonNanos;
    private volatile boolean succeededLate;
    private Kind kind = Kind.NEW;
    private long ended;
    private int overtaken;
    private long newestEndedAt;
    private long newestPromptAt;
    private long lateSince;
    private double parkedShare;

    StreamDetector(long horizonNanos) {
        this.horizonNanos = horizonNanos;
    }

    Kind kind() {
        return kind;
    }

    /** Whether more than a lucky few of the calls have ended. */
    boolean hasSeenEnds() {
        return ended > ENDED_TO_MEASURE;
    }

    /** The open calls that began before one that has ended. They are counted only until the endpoint has settled. */
    int overtaken() {
        return overtaken;
    }

    /** Whether a later call has ended promptly, so that the open ones of this cohort were not in its way. */
    boolean hasOvertaken(Cohort cohort) {
        return newestPromptAt > cohort.openedAt;
    }

    /** Takes in calls that have ended before the horizon. */
    void ended(int calls, long openedAt, boolean prompt) {
        ended += calls;
        newestEndedAt = Math.max(newestEndedAt, openedAt);
        newestPromptAt = prompt ? Math.max(newestPromptAt, openedAt) : newestPromptAt;
        countParked(calls, false);
    }

    /** For any thread: a call that a limit admitted has succeeded past the horizon. */
    void succeededLate() {
        succeededLate = true;
    }

    /**
     * Takes in calls that have reached the horizon, and says whether they are parked. Otherwise they hang.
     *
     * @param watched whether the server would show it if such calls used its threads up, so that silence is no overload
     */
    boolean expired(Cohort cohort, boolean overloaded, boolean watched) {
        // The first calls of a flooded start can queue for this long, and must not pass for streams.
        boolean mayBeStream = kind != Kind.SETTLED && (ended == 0 || !overloaded);
        boolean passed = newestPromptAt > cohort.openedAt + OVERTAKING_LEAD * horizonNanos;
        boolean parked = mayBeStream || passed || (watched && !overloaded);
        countParked(parked ? cohort.open : 0, true);
        return parked;
    }

    private void countParked(int calls, boolean parked) {
        parkedShare += calls / (calls + PARKED_MEMORY_CALLS) * ((parked ? 1 : 0) - parkedShare);
    }

    /** Decides the kind for the next round. {@code lingering} calls are open past the horizon. */
    void closeRound(List<Cohort> cohorts, int lingering, boolean hasBaseline, long now) {
        if (hasBecomeSlow(now)) {
            parkedShare = 1;
        }
        if (parkedShare > (kind == Kind.LASTING ? UNPARKED_SHARE : PARKED_SHARE)) {
            kind = Kind.LASTING;
        } else if (kind != Kind.SETTLED) {
            overtaken = lingering;
            for (Cohort cohort : cohorts) {
                overtaken += cohort.openedAt <= newestEndedAt ? cohort.open : 0;
            }
            if (!hasBaseline || ended < (long) ENDED_TO_MEASURE * overtaken) {
                kind = Kind.NEW;
            } else {
                kind = ended < (long) ENDED_TO_SETTLE * Math.max(1, overtaken) ? Kind.MEASURED : Kind.SETTLED;
            }
        }
    }

    /**
     * Whether the calls now need longer than the horizon even under a limit. Calls that a stall has held up succeed
     * late as well, but all at once, and the later ones end in time.
     */
    private boolean hasBecomeSlow(long now) {
        if (!succeededLate) {
            return false;
        }
        succeededLate = false;
        if (newestEndedAt >= lateSince) {
            lateSince = now;
        }
        return now - lateSince > horizonNanos;
    }
}
