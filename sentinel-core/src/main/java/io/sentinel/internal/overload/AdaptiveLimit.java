package io.sentinel.internal.overload;

import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.internal.EngineClock;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import io.sentinel.spi.Priority;
import io.sentinel.spi.ServerQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One limit that several resources share. The package's description explains it. Thread-safe, and needs no thread. */
public final class AdaptiveLimit {

    private static final long LONGEST_REQUEST = 5 * EngineClock.SECOND;
    private static final long LONGEST_DEPENDENCY_CALL = 60 * EngineClock.SECOND;

    private final Endpoints endpoints;
    private final Gate gate = new Gate();
    private final Newcomers newcomers = new Newcomers();
    private final Line line = new Line();
    private final Gauge gauge = new Gauge();
    private final Ledger ledger = new Ledger(gauge);
    private final Governor governor;
    private final AtomicBoolean turning = new AtomicBoolean();
    private volatile Round round = Round.NONE;

    private AdaptiveLimit(int maxResources, long longestNanos, BooleanSupplier mayStart) {
        this.endpoints = new Endpoints(maxResources, longestNanos);
        this.governor = new Governor(ledger, gauge, newcomers, line, mayStart);
    }

    /** For a service's inbound calls. It starts to refuse only while {@code mayStart} agrees. */
    public static AdaptiveLimit ofService(int maxResources, BooleanSupplier mayStart) {
        return new AdaptiveLimit(maxResources, LONGEST_REQUEST, mayStart);
    }

    /** For one resource that a rule names, and whose calls can therefore be slow without being taken for streams. */
    public static AdaptiveLimit ofResource() {
        return new AdaptiveLimit(1, LONGEST_DEPENDENCY_CALL, () -> true);
    }

    /** A guard for the inbound calls of one resource. What has been learned is not in it, and outlives it. */
    public Guard inboundGuard(String limitType) {
        return new Door(true, (call, limit) -> SystemBlockException.overLimit(call.resource(), limitType, limit));
    }

    /** The same for calls in either direction. */
    public Guard guard(Refusals refusals) {
        return new Door(false, refusals);
    }

    public void watch(ServerQueue queue) {
        line.watch(queue);
    }

    public AdaptiveStatus status(long now) {
        return roundAt(now).status();
    }

    /** While one thread turns the round, the others go on under the old terms. */
    private Round roundAt(long now) {
        if (now >= round.closesAt() && !turning.get() && turning.compareAndSet(false, true)) {
            try {
                if (now >= round.closesAt()) {
                    int taken = gate.taken();
                    Round next = governor.next(round, gate.drain(), now);
                    gate.correct(next.status().inFlight() - taken, next.limits() != null);
                    round = next;
                }
            } finally {
                turning.set(false);
            }
        }
        return round;
    }

    /** Makes the exception for a call that met a limit. */
    @FunctionalInterface
    public interface Refusals {
        BlockException refuse(Call call, int limit);
    }

    /** One resource's way in. The reference is its latest cohort. */
    @SuppressWarnings("serial") // It extends the reference only to save a pointer on every call.
    private final class Door extends AtomicReference<@Nullable Cohort> implements Guard {

        private final boolean inboundOnly;
        private final Refusals refusals;

        Door(boolean inboundOnly, Refusals refusals) {
            this.inboundOnly = inboundOnly;
            this.refusals = refusals;
        }

        @Override
        public Permit reserve(Call call) {
            if (inboundOnly && !call.inbound()) {
                return Permit.FREE;
            }
            Cohort cohort = get();
            if (cohort == null || call.nanos() >= cohort.round.closesAt()) {
                cohort = renew(call);
            }
            if (cohort.limited) {
                return reserveUnderLimit(call, cohort);
            }
            cohort.start();
            return cohort;
        }

        @SuppressWarnings("ReferenceEquality") // Each round is one instance.
        private Cohort renew(Call call) {
            roundAt(call.nanos());
            while (true) {
                Cohort latest = get();
                Round current = round;
                if (latest != null && latest.round == current) {
                    return latest;
                }
                Endpoint endpoint = endpoints.of(call.resource(), call.nanos());
                Cohort next = new Cohort(endpoint, current, gate, newcomers.gate, call.nanos());
                if (compareAndSet(latest, next)) {
                    ledger.register(next);
                    return next;
                }
            }
        }

        private Permit reserveUnderLimit(Call call, Cohort cohort) {
            Priority priority = call.priority();
            int shares = priority == Priority.CRITICAL ? 2 : 1;
            Round.Limits limits = cohort.round.limits();
            if (limits != null) {
                int limit = limits.of(priority);
                if (cohort.stuck && cohort.inFlight() + cohort.openBefore >= (long) shares * limits.normal()) {
                    return new Permit.Refused(refusals.refuse(call, limits.normal()));
                }
                int inLine = line.counted(gate.taken(), limits.admittedShare());
                if (!gate.enter(priority, limit - inLine, cohort.holdsPlaces ? 1 : 0)) {
                    return new Permit.Refused(refusals.refuse(call, limit));
                }
            }
            int cap = cohort.round.newcomerCap();
            if (cohort.newcomer && cohort.round.wary() && !newcomers.gate.enter(priority, shares * cap, 1)) {
                return new Permit.Refused(refusals.refuse(call, cap));
            }
            cohort.start();
            return cohort;
        }
    }
}
