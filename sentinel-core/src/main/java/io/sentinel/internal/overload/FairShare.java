package io.sentinel.internal.overload;

import io.sentinel.internal.keys.KeyTable;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.Priority;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose calls are shed during one overload of one bottleneck: by priority first, and within a priority max-min
 * fairly between tenants, by the time that their calls take. One thread at a time closes its rounds.
 *
 * <p>Each call gets a label, which is its tenant's demand times a number from 0 to 1. Admitting the labels below a
 * threshold gives every tenant its demand or that threshold, whichever is less, and that is max-min fairness. The
 * threshold is read from a histogram of the labels. Where a request brings its user's rank, that is the number, so that
 * every service sheds the same users.
 *
 * <p>The calls with the lowest labels <i>fit</i> into the capacity together, and are all but never refused. The next
 * ones are <i>marginal</i>: they fill the rest, up to the limit. All others get only the places that these leave.
 *
 * <p>With room for 16 workers and tenants that ask for 2, 3 and 75, the threshold is near 10. The first two are always
 * admitted, and the third gets the rest.
 */
final class FairShare {

    /** Calls fit up to this share of the capacity, so that chance does not give them a long queue of their own. */
    private static final double FITTING_LOAD = 0.9;

    /** Above so many limits, the load of the ranks that fit falls in proportion to the backlog. Chance seldom takes it there. */
    private static final double LONG_BACKLOG = 1.75;

    /** It falls no further than this, which halves a backlog in the time that it would make a call wait. */
    private static final double LEAST_WHILE_DRAINING = 0.5;

    /** The labels of one user stay within this factor of each other. */
    private static final double RANK_MARGIN = 1.35;

    /** Calls are marginal up to this share, so that there are always enough of them to keep the workers busy. */
    private static final double MARGINAL_LOAD = 1.25;

    /** The calls beyond those get this part of the limit, which leaves the last places to the others. */
    private static final double EXCESS_SHARE = 0.7;

    /** The histogram covers demands from a 4,096th of a worker to a million workers, in steps of 19%. */
    private static final int LOWEST_OCTAVE = -12;

    private static final int OCTAVES = 32;
    private static final int BUCKETS_PER_OCTAVE = 4;
    private static final int BUCKETS_PER_PRIORITY = OCTAVES * BUCKETS_PER_OCTAVE;
    private static final List<Priority> BY_IMPORTANCE = List.of(Priority.CRITICAL, Priority.NORMAL, Priority.SHEDDABLE);
    private static final int BUCKETS = BY_IMPORTANCE.size() * BUCKETS_PER_PRIORITY;

    /** The number of {@linkplain Call#userRank ranks}. */
    private static final double RANKS = 1 << 16;

    /** A call costs at least this share of its endpoint's baseline, as its wait is only an estimate. */
    static final double LEAST_COST = 0.05;

    /** A call that is admitted with more than so many times U in flight spends too long waiting to show its cost. */
    private static final double LONGEST_QUEUE = 4;

    /** A call is costly at so many times the mean, which the error of the estimates does not reach. */
    private static final double COSTLY = 2;

    /** Costs below this share of the baselines are out of date. Above it, the calls that fit still do. */
    private static final double STALE_COSTS = 0.9;

    /** By then a busy tenant's cost has caught up with calls that have become slower. */
    private static final double COSTS_SETTLE_NANOS = 2 * TenantUsage.MEMORY_NANOS;

    /** A call may expect to take this part of the time that its deadline leaves. The rest is for chance. */
    private static final double DEADLINE_SHARE = 0.6;

    /** A deadline leaves so many times U, and one more, so that calls which are slow without a queue are not starved. */
    private static final double DEADLINE_HEADROOM = 1.2;

    /** A tenant that asks for this part of the workers may be one that its callers throttle. */
    private static final double LARGE_TENANT = 0.2;

    /** A call's wait is known only to within this factor. */
    private static final double WAIT_ERROR = 2;

    /** Null if all calls are of one tenant. */
    private final @Nullable KeyTable<TenantUsage> tenants;

    private final long scope;
    private final List<TenantUsage> onlyTenant;

    /** Gives each new tenant its first draw. */
    private final TenantUsage newcomers;

    // The costs of this round's calls: of all by their label, and of those that were admitted.
    private final AtomicLongArray offered = new AtomicLongArray(BUCKETS);
    private final LongAdder admitted = new LongAdder();
    private final LongAdder admittedCalls = new LongAdder();

    // The same for recent rounds, and how long those took.
    private final double[] recentOffered = new double[BUCKETS];
    private double recentAdmitted;
    private double recentAdmittedCalls;
    private double recentNanos;

    private double ageNanos;
    private double spanNanos = Double.POSITIVE_INFINITY;

    /** Until this age no call fits by its rank, as costs that are far too low would let far too many in. */
    private double costsDoubtedUntil;

    private volatile @Nullable Demand largest;

    /** When a tenant other than the largest last called. */
    private volatile long othersAt;

    /** {@code name} keeps its tenants apart from those of other bottlenecks in the table. */
    FairShare(@Nullable KeyTable<TenantUsage> tenants, String name, long now) {
        this.tenants = tenants;
        this.scope = tenants == null ? 0 : tenants.scopeOf(name);
        this.onlyTenant =
                BY_IMPORTANCE.stream().map(each -> new TenantUsage(now, 0)).toList();
        this.newcomers = new TenantUsage(now, 0);
    }

    /**
     * Takes in a round, and returns the limits of the next.
     *
     * @param fitting the limit for the calls that fit into the capacity together
     * @param marginal the limit for those that fill the rest of it
     * @param test whether the probe is to find out if calls have become slower, so that their costs are unknown
     */
    Limits closeRound(
            RoundSample sample, LoadEstimator load, int fitting, int marginal, @Nullable Probe probe, boolean test) {
        ageNanos += sample.nanos;
        // Calls that have become far slower hold up a probe, and then raise the baselines before the tenants' costs.
        if (test || (probe != null && probe.isStuck())) {
            costsDoubtedUntil = Math.max(costsDoubtedUntil, ageNanos + sample.nanos);
        } else if (load.span() > COSTLY * spanNanos) {
            costsDoubtedUntil = ageNanos + COSTS_SETTLE_NANOS;
        }
        spanNanos = load.span();
        recentNanos = recentNanos * sample.keep + sample.nanos;
        recentAdmitted = recentAdmitted * sample.keep + (double) admitted.sumThenReset();
        recentAdmittedCalls = recentAdmittedCalls * sample.keep + (double) admittedCalls.sumThenReset();
        double total = 0;
        for (int i = 0; i < BUCKETS; i++) {
            double added = offered.get(i) == 0 ? 0 : (double) offered.getAndSet(i, 0);
            recentOffered[i] = recentOffered[i] < 1 ? added : recentOffered[i] * sample.keep + added;
            total += recentOffered[i];
        }
        return new Limits(fitting, marginal, thresholds(sample, load, total / recentNanos), load, probe);
    }

    private Thresholds thresholds(RoundSample sample, LoadEstimator load, double demand) {
        // U is too low while the baselines are out of date, and the costs of the admitted calls then say more.
        // Where times are widely spread, U also swings far, and the limit has room for that.
        double capacity = Math.max(Math.max(load.useful(), recentAdmitted / recentNanos), load.limit() / 2);

        // Some calls never fit, whatever the costs say, or there would be none for the limit to act on.
        double tenantsFit = positionOf(FITTING_LOAD * Math.min(capacity, demand));
        // Fewer ranks fit while the backlog is long, so that it drains.
        double draining = Math.max(LEAST_WHILE_DRAINING, Math.min(1, LONG_BACKLOG * load.limit() / sample.backlog()));
        // One user's calls all have about one label, and must not all fit because the threshold falls among them.
        double ranksLoad = Math.min(FITTING_LOAD, draining) * costScale(load);
        double withMargin = Math.min(RANK_MARGIN * ranksLoad * capacity, FITTING_LOAD * demand);
        double ranksFit = Math.min(tenantsFit, positionOf(withMargin) - bucketsIn(RANK_MARGIN));
        return new Thresholds(
                tenantsFit, ageNanos < costsDoubtedUntil ? 0 : ranksFit, positionOf(MARGINAL_LOAD * capacity));
    }

    /**
     * The tenants' costs over the baselines of the same calls, if they are clearly too low; otherwise 1. When calls have
     * become slower, a queue hides that from the costs. Too many calls would then fit, and keep that queue long for good.
     */
    private double costScale(LoadEstimator load) {
        // Without a queue, it is the baselines that are too high.
        if (recentAdmittedCalls < 1 || load.useful() == 0 || !load.isSlowed()) {
            return 1;
        }
        double scale = recentAdmitted / recentAdmittedCalls * load.recentThroughput() / load.useful();
        return scale < STALE_COSTS ? scale : 1;
    }

    /** The position below which the offered calls need so many workers. */
    private double positionOf(double workers) {
        double left = workers * recentNanos;
        for (int i = 0; i < BUCKETS; i++) {
            if (recentOffered[i] > left) {
                return i + left / recentOffered[i];
            }
            left -= recentOffered[i];
        }
        return BUCKETS;
    }

    private static double position(int importance, double demand) {
        double bucket = bucketsIn(demand) - BUCKETS_PER_OCTAVE * LOWEST_OCTAVE;
        return importance * BUCKETS_PER_PRIORITY + Math.max(0, Math.min(BUCKETS_PER_PRIORITY - 1, bucket));
    }

    private static double bucketsIn(double factor) {
        return BUCKETS_PER_OCTAVE * Math.log(factor) / Math.log(2);
    }

    private TenantUsage usageOf(String tenant, int importance, long now) {
        if (tenants == null) {
            return onlyTenant.get(importance);
        }
        // A state that is evicted meanwhile loses one call, which does no harm.
        TenantUsage usage =
                tenants.get(scope + importance, tenant, now, debt -> new TenantUsage(now, newcomers.nextDraw()));
        tenants.used(usage, now);
        return usage;
    }

    /** Notes a tenant's position, and returns the highest that any has now. A lost update is soon made good. */
    private double largestWith(TenantUsage usage, double position, long now) {
        Demand known = largest;
        if (known != null && !known.usage.equals(usage)) {
            othersAt = now;
            if (known.position > position && now - known.at < TenantUsage.MEMORY_NANOS) {
                return known.position;
            }
        }
        largest = new Demand(usage, position, now);
        return position;
    }

    /**
     * What the calls of one endpoint cost.
     *
     * @param usualNanos until a tenant's own calls say otherwise
     * @param largeOverSmall how many times longer the calls of large tenants take than those of small ones; at least 1
     */
    record Costs(double usualNanos, double largeOverSmall) {}

    private record Demand(TenantUsage usage, double position, long at) {}

    /** The positions below which a whole tenant fits, a call with a user's rank fits, and any call is marginal. */
    private record Thresholds(double tenantsFit, double ranksFit, double marginal) {}

    /**
     * One call's standing.
     *
     * @param limit it is admitted while fewer calls than this are in flight
     * @param small whether another tenant asks for twice as much, or in a lower priority
     */
    record Claim(int limit, boolean small, double cost, TenantUsage usage) {}

    /** The limits of one round. Thread-safe. */
    final class Limits {

        /** The limit for the calls that fit, which is the highest. */
        final int fitting;

        /** The probe whose sample this round's calls are, if any. */
        final @Nullable Probe probe;

        private final int marginal;
        private final Thresholds below;
        private final double useful;
        private final double throughput;
        private final double meanCost =
                recentAdmittedCalls < 1 ? Double.MAX_VALUE : recentAdmitted / recentAdmittedCalls;

        /** The share of a tenant's memory that has been filled since counting began. */
        private final double countedShare = 1 - Math.exp(-ageNanos / TenantUsage.MEMORY_NANOS);

        private Limits(int fitting, int marginal, Thresholds below, LoadEstimator load, @Nullable Probe probe) {
            this.fitting = fitting;
            this.marginal = marginal;
            this.below = below;
            this.useful = load.useful();
            this.throughput = load.recentThroughput();
            this.probe = probe != null && probe.isSampling() ? probe : null;
        }

        /** Counts a call that asks for a place, and says where it stands. */
        Claim claim(Call call, String tenant, Costs costs) {

            long now = call.nanos();
            int importance = BY_IMPORTANCE.indexOf(call.priority());
            TenantUsage usage = usageOf(tenant, importance, now);
            double cost = Math.max(1 + LEAST_COST * costs.usualNanos(), usage.costNanos(costs.usualNanos()));
            double demand = usage.ask(now) * cost / countedShare;
            int rank = call.userRank();
            double label = position(importance, demand * (rank >= 0 ? share(rank, usage, demand) : usage.nextDraw()));
            offered.addAndGet((int) label, (long) cost);
            double whole = position(importance, demand);
            // Demands are estimates, so a tenant is small only at half the largest demand or less.
            boolean small = whole < largestWith(usage, whole, now) - BUCKETS_PER_OCTAVE;
            boolean contested = now - othersAt <= TenantUsage.MEMORY_NANOS;
            // A flood of costly calls raises the mean, so they are also compared with the calls of small tenants.
            double othersCost =
                    small || !contested ? meanCost : Math.min(meanCost, COSTLY * cost / costs.largeOverSmall());
            boolean costly = cost > COSTLY * othersCost;
            // A small tenant fits as a whole. Of the others, only a rank gives a reason to prefer some calls.
            boolean fitsByRank = rank >= 0 && label < below.ranksFit && !costly;
            if (fitsByRank || (small && whole < below.tenantsFit)) {
                return new Claim(Math.min(fitting, 1 + inTime(call)), small, cost, usage);
            }
            // Nor is there one to hold some of them back while no other tenant or priority calls.
            boolean alone = rank < 0 && !contested;
            int limit = alone || label < below.marginal ? marginal : (int) Math.ceil(EXCESS_SHARE * marginal);
            if (costly && limit > useful) {
                // It keeps those behind it waiting for longer, so at four times the cost it gets a quarter of the room.
                limit = (int) Math.ceil(useful + (limit - useful) * othersCost / cost);
            }
            return new Claim(Math.min(limit, inTime(call)), small, cost, usage);
        }

        /**
         * Where a rank stands among its tenant's calls, from 0 to 1. Callers that throttle a tenant send only its lowest
         * ranks, which must not make its calls look like those of the smallest tenant.
         */
        private double share(int rank, TenantUsage usage, double demand) {
            return (rank + 1) / (demand > LARGE_TENANT * useful ? usage.ranksInUse(rank) : RANKS);
        }

        /**
         * The most calls in flight with which this one ends before its deadline, by Little's law. Two workers that end
         * five calls a second answer nothing within a second if six are let in, and nearly all if three are.
         */
        private int inTime(Call call) {
            if (call.deadlineNanos() == Long.MAX_VALUE) {
                return fitting + marginal;
            }
            double calls = DEADLINE_SHARE * throughput * (double) (call.deadlineNanos() - call.nanos());
            return (int) Math.max(Math.min(calls, fitting + marginal), DEADLINE_HEADROOM * useful + 1);
        }

        /**
         * Counts a call as admitted, and returns a permit that also tells its tenant what it has cost.
         *
         * @param inFlight with this call, from which its wait follows by Little's law
         */
        Permit admit(Claim claim, Permit permit, int inFlight) {
            admitted.add((long) claim.cost);
            admittedCalls.increment();
            return inFlight > LONGEST_QUEUE * (useful + 1) || throughput == 0
                    ? permit
                    : new CostedPermit(claim, permit, Math.max(0, inFlight - useful) / throughput);
        }
    }

    private record CostedPermit(Claim claim, Permit permit, double waitNanos) implements Permit {

        @Override
        public void cancel(Call call) {
            permit.cancel(call);
        }

        @Override
        public void complete(Call call, Outcome outcome, long endNanos) {
            // Failures are often the first to end, and would make a tenant look cheap.
            if (outcome == Outcome.SUCCESS) {
                double nanos = (double) (endNanos - call.nanos());
                // The wait is uncertain, so the cost moves no further than it must. A cache's hit skips it.
                double cost =
                        Math.max(nanos - WAIT_ERROR * waitNanos, Math.min(nanos - waitNanos / WAIT_ERROR, claim.cost));
                claim.usage.ended(Math.max(0, cost), claim.cost);
            }
            permit.complete(call, outcome, endNanos);
        }
    }
}
