package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.internal.Services;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import io.sentinel.spi.ServerQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The limits on the calls of several resources. The package's description explains them. Thread-safe. */
public final class AdaptiveLimit {

    /** A request that is open for longer is a stream or has lost its client, whose time-out is seldom longer. */
    private static final long REQUEST_HORIZON_NANOS = 5 * SECOND;

    /** A resource that a rule names is known to be work, so its calls may be slow without being taken for streams. */
    private static final long RULE_HORIZON_NANOS = 60 * SECOND;

    private final Endpoints endpoints;
    private final LimitController controller;
    private final Function<Call, String> tenants;
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile long roundClosesAt = Long.MIN_VALUE;
    private volatile AdaptiveStatus status = AdaptiveStatus.IDLE;

    private AdaptiveLimit(Endpoints endpoints, LimitController controller, Function<Call, String> tenants) {
        this.endpoints = endpoints;
        this.controller = controller;
        this.tenants = tenants;
    }

    /** For a service's inbound calls, shared fairly between the tenants that {@code tenants} names. */
    public static AdaptiveLimit ofService(Services services, Function<Call, String> tenants) {
        return new AdaptiveLimit(
                new Endpoints(services.settings().maxResources(), REQUEST_HORIZON_NANOS),
                new LimitController(services, () -> true),
                tenants);
    }

    /** For a system rule. It starts to refuse only while {@code mayStart} agrees. */
    public static AdaptiveLimit ofService(int maxResources, BooleanSupplier mayStart) {
        return new AdaptiveLimit(
                new Endpoints(maxResources, REQUEST_HORIZON_NANOS), new LimitController(null, mayStart), call -> "");
    }

    /** For one resource that a rule names. */
    static AdaptiveLimit ofResource() {
        return new AdaptiveLimit(
                new Endpoints(1, RULE_HORIZON_NANOS), new LimitController(null, () -> true), call -> "");
    }

    /** A guard for the inbound calls of one resource. What has been learned is not in it, and outlives it. */
    public ChainGuard inboundGuard(String limitType) {
        return new ResourceGuard(
                true, (call, limit) -> SystemBlockException.overLimit(call.resource(), limitType, limit));
    }

    /** The same for calls in either direction. */
    ChainGuard guard(RefusalFactory refusals) {
        return new ResourceGuard(false, refusals);
    }

    public void watch(ServerQueue queue) {
        controller.server.watch(queue);
    }

    /** About how long a request that gets one of the server's threads now has waited for it. */
    public long serverWaitNanos() {
        return controller.server.waitNanos();
    }

    public AdaptiveStatus status(long now) {
        closeRoundIfDue(now);
        return status;
    }

    /** While one thread closes the round, the others go on under the old terms. */
    private void closeRoundIfDue(long now) {
        if (now >= roundClosesAt && !closing.get() && closing.compareAndSet(false, true)) {
            try {
                if (now >= roundClosesAt) {
                    status = controller.closeRound(now);
                    roundClosesAt = now + controller.roundNanos();
                }
            } finally {
                closing.set(false);
            }
        }
    }

    /** Makes the exception for a call that met a limit. */
    @FunctionalInterface
    interface RefusalFactory {
        BlockException refuse(Call call, int limit);
    }

    /** The guard of one resource. The reference is its latest cohort. */
    @SuppressWarnings("serial") // It extends the reference only to save a pointer on every call.
    private final class ResourceGuard extends AtomicReference<@Nullable Cohort> implements ChainGuard {

        private final boolean inboundOnly;
        private final RefusalFactory refusals;

        ResourceGuard(boolean inboundOnly, RefusalFactory refusals) {
            this.inboundOnly = inboundOnly;
            this.refusals = refusals;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // FREE is one instance.
        public Permit reserve(Call call) {
            if (inboundOnly && !call.inbound()) {
                return Permit.FREE;
            }
            Cohort cohort = get();
            if (cohort == null || call.nanos() >= cohort.closesAt) {
                cohort = renew(call);
            }
            return cohort.terms == Terms.FREE ? cohort.start() : reserveOnTerms(call, cohort);
        }

        private Cohort renew(Call call) {
            closeRoundIfDue(call.nanos());
            while (true) {
                Cohort latest = get();
                long closesAt = roundClosesAt;
                if (latest != null && latest.closesAt == closesAt) {
                    return latest;
                }
                Endpoint endpoint = endpoints.of(call.resource(), call.nanos());
                endpoint.setWatched(controller.server.serves(call));
                Cohort next = new Cohort(endpoint, call.nanos(), closesAt);
                if (compareAndSet(latest, next)) {
                    controller.register(next);
                    return next;
                }
            }
        }

        private Permit reserveOnTerms(Call call, Cohort cohort) {
            if (cohort.terms instanceof Terms.Limited limited) {
                return reserveUnderLimit(call, cohort, limited);
            }
            if (cohort.terms instanceof Terms.Capped capped) {
                int cap = ColdStart.capFor(call.priority());
                return controller.coldStart.gate.enter(
                                cohort.isAmongFirst(capped.trialCalls()) ? Integer.MAX_VALUE : cap)
                        ? cohort.start()
                        : refuse(call, cap, capped.log(), "");
            }
            Terms.Hogging hogging = (Terms.Hogging) cohort.terms;
            return cohort.isAmongFirst(hogging.trialCalls())
                    ? cohort.start()
                    : refuse(call, hogging.threads(), hogging.log(), "");
        }

        private Permit reserveUnderLimit(Call call, Cohort cohort, Terms.Limited terms) {
            Bottleneck bottleneck = terms.bottleneck();
            String tenant = tenants.apply(call);
            FairShare.Claim claim = terms.limits().claim(call, tenant, terms.costs());
            int limit = cohort.isAmongFirst(terms.trialCalls()) ? terms.limits().fitting : claim.limit();
            int places = terms.hogging() && !claim.small() ? 0 : limit;
            if (!bottleneck.gate.enter(places - controller.server.waiting(bottleneck, bottleneck.gate.taken()))) {
                return refuse(call, limit, bottleneck.log, tenant);
            }
            Permit permit = (claim.small() ? cohort.small : cohort).start();
            return terms.limits().admit(claim, permit, bottleneck.gate.taken());
        }

        private Permit refuse(Call call, int limit, SheddingLog log, String tenant) {
            log.refused(call, tenant);
            return new Permit.Refused(refusals.refuse(call, limit));
        }
    }
}
