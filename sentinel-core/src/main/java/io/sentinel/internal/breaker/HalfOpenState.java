package io.sentinel.internal.breaker;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import org.jspecify.annotations.Nullable;

/**
 * A trial: lets a few probes through, refuses the other calls, and decides on the first results. The breaker stays
 * half-open until the trial is decided, however many probes are cancelled on the way.
 *
 * <p>Probes are admitted in rounds, and a round ends when all its probes have. A round that takes too long is joined by
 * another, and the late results still count.
 *
 * <p><b>Fan-out.</b> A request that makes several calls at once often cancels them all when one is refused. Its probe
 * is then cancelled by the refusal of a sibling, every time. So after a round in which a call was refused and a probe
 * was cancelled, the next is wider: 4, 32 and then 64 probes. If even the widest brings no result, the breaker opens
 * again, which keeps the probes few. Time-outs look like a late cancellation of this kind, so they earn a single wide
 * round now and then, and the rounds between are narrow.
 */
final class HalfOpenState extends BreakerState {
    private static final int[] FAN_OUTS = {4, 32, 64};

    /** A cancellation that comes later than this after a refusal is more likely a time-out than a sibling's doing. */
    private static final long SIBLING_NANOS = 250 * EngineClock.MILLISECOND;

    private static final long NEVER = Long.MAX_VALUE;

    /** Used only under a slow-call rule. */
    private final RunningCalls<Probe> running = new RunningCalls<>();

    // Guarded by this.
    private Round round;

    /** The widest round so far. */
    private int fanOut;

    private long widenedAt;
    private long lastAdmitted;
    private int good;
    private int bad;

    HalfOpenState(Breaker breaker, int fanOut, long now) {
        super(breaker);
        this.round = new Round(fanOut);
        this.fanOut = fanOut;
        this.widenedAt = now;
        this.lastAdmitted = now;
    }

    @Override
    CircuitBreaker.State name() {
        return CircuitBreaker.State.HALF_OPEN;
    }

    @Override
    @Nullable
    Permit reserve(Call call) {
        countSlowProbes(call.nanos());
        if (!breaker.isIn(this)) {
            return null;
        }
        Probe probe = admit(call);
        // A probe may close the breaker at any moment, so there is no telling when to retry.
        return probe == null ? breaker.refuse(call, 0) : probe;
    }

    private synchronized @Nullable Probe admit(Call call) {
        long now = call.nanos();
        BreakerSpec spec = breaker.spec();
        if (round.running > 0 && now - lastAdmitted >= spec.patienceNanos()) {
            round = new Round(round.width);
        }
        // One at least, in case a reload has asked for fewer results than there are already.
        int wanted = Math.max(1, spec.probes() - good - bad);
        if (round.width == 1 ? round.running >= wanted : round.admitted >= Math.max(round.width, wanted)) {
            round.firstRefusal = Math.min(round.firstRefusal, now);
            return null;
        }
        Probe probe = new Probe(call, round);
        round.admitted++;
        round.running++;
        lastAdmitted = now;
        if (spec.judgesTime()) {
            running.add(probe, now);
        }
        return probe;
    }

    private void countSlowProbes(long now) {
        long slowNanos = breaker.spec().slowNanos();
        for (Probe slow = running.pollSlow(slowNanos, now); slow != null; slow = running.pollSlow(slowNanos, now)) {
            settle(slow, Result.BAD, slow.since + slowNanos);
        }
    }

    private void settle(Probe probe, Result result, long now) {
        BreakerState next = decide(probe.round, result, now);
        if (next != null) {
            breaker.move(this, next, probe.call, next instanceof OpenState ? Double.valueOf(1) : null);
        }
    }

    /** The state that follows the trial, or null if it goes on. */
    private synchronized @Nullable BreakerState decide(Round of, Result result, long now) {
        of.running--;
        switch (result) {
            case GOOD -> good++;
            case BAD -> bad++;
            case CANCELLED -> of.firstCancellation = Math.min(of.firstCancellation, now);
            case NEVER_RAN -> of.admitted--;
        }
        BreakerSpec spec = breaker.spec();
        if (spec.failsTrial(bad)) {
            return OpenState.since(now, breaker, round.width);
        }
        if (good + bad >= spec.probes()) {
            return new ClosedState(breaker);
        }
        if (!of.equals(round) || of.running > 0) {
            return null;
        }
        if (of.firstRefusal == NEVER || of.firstCancellation == NEVER) {
            round = new Round(of.width);
            return null;
        }
        round = new Round(1);
        return suggestsFanOut(of, now) && !widen(now) ? OpenState.since(now, breaker, 1) : null;
    }

    /** A late cancellation widens the trial too, but slowly, as the resource may simply hang. */
    private boolean suggestsFanOut(Round ended, long now) {
        return ended.firstCancellation - ended.firstRefusal <= SIBLING_NANOS
                || now - widenedAt >= breaker.spec().patienceNanos();
    }

    private boolean widen(long now) {
        int present = Math.max(fanOut, Math.min(breaker.spec().probes(), FAN_OUTS[FAN_OUTS.length - 1] - 1));
        for (int wider : FAN_OUTS) {
            if (wider > present) {
                round = new Round(wider);
                fanOut = wider;
                widenedAt = now;
                return true;
            }
        }
        return false;
    }

    @Override
    synchronized Usage usage(long now) {
        long quietNanos = now - lastAdmitted - breaker.spec().patienceNanos();
        if (round.running > 0 && quietNanos < 0) {
            return Usage.IN_USE;
        }
        return quietNanos < OpenState.REMEMBERED_NANOS ? Usage.LEARNED : Usage.IDLE;
    }

    private enum Result {
        GOOD,
        BAD,
        /** It ran, and ended without saying anything about the resource. */
        CANCELLED,
        /** Another guard refused it, or its caller gave up in a queue. */
        NEVER_RAN
    }

    private static final class Round {
        /** How many probes may go together; 1 leaves that to the rule. */
        final int width;

        int admitted;
        int running;
        long firstRefusal = NEVER;
        long firstCancellation = NEVER;

        Round(int width) {
            this.width = width;
        }
    }

    private final class Probe extends RunningCalls.Node<Probe> implements Permit {
        final Round round;

        Probe(Call call, Round round) {
            super(call);
            this.round = round;
        }

        @Override
        public void cancel(Call cancelled) {
            if (!breaker.spec().judgesTime() || running.remove(this)) {
                settle(this, Result.NEVER_RAN, cancelled.nanos());
            }
        }

        @Override
        public void complete(Call ended, Outcome outcome, long endNanos) {
            BreakerSpec spec = breaker.spec();
            countSlowProbes(endNanos);
            if (spec.judgesTime() && !running.remove(this)) {
                return;
            }
            boolean isBad =
                    spec.judgesTime() ? endNanos - ended.nanos() >= spec.slowNanos() : outcome == Outcome.FAILURE;
            settle(this, isBad ? Result.BAD : outcome == Outcome.IGNORED ? Result.CANCELLED : Result.GOOD, endNanos);
        }
    }
}
