package io.sentinel.internal.overload;

import io.sentinel.internal.keys.KeyTable;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.Priority;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose calls are shed at one bottleneck: by priority first, and within a priority max-min fairly between
 * tenants, by the time that their calls take. Thread-safe, except that one thread at a time may update it.
 *
 * <p>Each call gets a label, which is its tenant's demand times a number from 0 to 1. Admitting the labels below a
 * threshold gives every tenant its demand or that threshold, whichever is less, and that is max-min fairness (Rainbow
 * Fair Queueing). The threshold is read from a histogram of the labels, as in DAGOR. Where a request brings its user's
 * rank, that is the number, so that every service sheds the same users.
 *
 * <p>With room for 16 workers and tenants that ask for 2, 3 and 75, the threshold is near 10. The first two are always
 * admitted, and the third gets the rest.
 */
final class FairShare {

    /** Where a call's label lies among all that are offered. */
    enum Band {
        /** The calls up to here fit into the capacity together. */
        FITTING,
        /** These fill the rest, and the limit decides how many get in. */
        MARGINAL,
        /** These get only places that the others leave. */
        EXCESS
    }

    /** Calls fit up to this share of the capacity, so that chance does not give them a long queue of their own. */
    private static final double FITTING_LOAD = 0.9;

    /** The same during a probe, which needs the queue to be empty most of the time. */
    private static final double FITTING_LOAD_IN_PROBE = 0.75;

    /** Above so many limits, the load of the ranks that fit falls in proportion to the backlog. Chance seldom takes it there. */
    private static final double LONG_BACKLOG = 1.75;

    /** It falls no further than this, which halves a backlog in the time that it would make a call wait. */
    private static final double LEAST_WHILE_DRAINING = 0.5;

    /** The labels of one user stay within this factor of each other. */
    private static final double RANK_MARGIN = 1.35;

    /** Calls are marginal up to this share, so that there are always enough of them to keep the workers busy. */
    private static final double MARGINAL_LOAD = 1.25;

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
    private static final double LEAST_COST = 0.05;

    /** A call that is admitted with more than so many times U in flight spends too long waiting to show its cost. */
    private static final double LONGEST_QUEUE = 4;

    /** A call is costly at so many times the mean, which the error of the estimates does not reach. */
    private static final double COSTLY = 2;

    /** Null if all calls are of one tenant. */
    private final @Nullable KeyTable<TenantUsage> tenants;

    private final long scope;
    private volatile @Nullable Episode episode;

    /** {@code name} keeps its tenants apart from those of other bottlenecks in the table. */
    FairShare(@Nullable KeyTable<TenantUsage> tenants, String name) {
        this.tenants = tenants;
        this.scope = tenants == null ? 0 : tenants.scopeOf(name);
    }

    /** Shedding begins, and with it the counting. */
    void begin(long now) {
        episode = new Episode(now);
    }

    /** Counts a call that asks for a place, and says where it stands. */
    Claim claim(Call call, String tenant, double baselineNanos) {
        Episode current = Objects.requireNonNull(episode);
        long now = call.nanos();
        int importance = BY_IMPORTANCE.indexOf(call.priority());
        TenantUsage usage = usageOf(tenant, importance, current, now);
        double cost = Math.max(1 + LEAST_COST * baselineNanos, usage.costNanos(baselineNanos));
        double demand = usage.ask(now) * cost / current.countedShare;
        int rank = call.userRank();
        double label = position(importance, demand * (rank >= 0 ? (rank + 1) / RANKS : usage.nextDraw()));
        current.offered.addAndGet((int) label, (long) cost);
        // Without a rank there is no reason to prefer some of a tenant's calls, so either all of them fit or none.
        double whole = position(importance, demand);
        // Demands are estimates, so a whole tenant fits only at half the largest demand or less.
        boolean small = whole < current.largestWith(usage, whole, now) - BUCKETS_PER_OCTAVE;
        boolean fits = rank >= 0 ? label < current.ranksFitBelow : small && whole < current.fittingBelow;
        // Nor is there one to hold some of them back while no other tenant or priority calls.
        boolean alone = rank < 0 && now - current.othersAt > TenantUsage.MEMORY_NANOS;
        boolean marginal = alone || label < current.marginalBelow;
        return new Claim(fits ? Band.FITTING : marginal ? Band.MARGINAL : Band.EXCESS, small, cost, usage, current);
    }

    private TenantUsage usageOf(String tenant, int importance, Episode current, long now) {
        if (tenants == null) {
            return current.onlyTenant.get(importance);
        }
        // A state that is evicted meanwhile loses one call, which does no harm.
        TenantUsage usage = tenants.get(
                scope + importance, tenant, now, debt -> new TenantUsage(now, current.newcomers.nextDraw()));
        tenants.used(usage, now);
        return usage;
    }

    private static double position(int importance, double demand) {
        double bucket = BUCKETS_PER_OCTAVE * (Math.log(demand) / Math.log(2) - LOWEST_OCTAVE);
        return importance * BUCKETS_PER_PRIORITY + Math.max(0, Math.min(BUCKETS_PER_PRIORITY - 1, bucket));
    }

    /**
     * Takes in a round, and sets the thresholds of the next.
     */
    void update(LoadEstimator load, boolean probing, RoundSample sample) {
        double roundNanos = sample.nanos;
        Episode current = Objects.requireNonNull(episode);
        double keep = sample.keep;
        current.useful = load.useful();
        current.throughput = load.recentThroughput();
        current.admittedWork = current.admittedWork * keep + (double) current.admitted.sumThenReset();
        current.admittedCount = current.admittedCount * keep + (double) current.admittedCalls.sumThenReset();
        current.meanCost = current.admittedCount < 1 ? Double.MAX_VALUE : current.admittedWork / current.admittedCount;
        current.ageNanos += roundNanos;
        current.countedShare = 1 - Math.exp(-current.ageNanos / TenantUsage.MEMORY_NANOS);
        current.nanos = current.nanos * keep + roundNanos;
        double total = 0;
        for (int i = 0; i < BUCKETS; i++) {
            double added = current.offered.get(i) == 0 ? 0 : (double) current.offered.getAndSet(i, 0);
            current.work[i] = current.work[i] < 1 ? added : current.work[i] * keep + added;
            total += current.work[i];
        }
        // U is too low while the baselines are out of date, and the costs of the admitted calls then say more.
        double capacity = Math.max(load.useful(), current.admittedWork / current.nanos);
        // Where times are widely spread, U swings far, and the limit has room for that.
        capacity = Math.max(capacity, load.limit() / 2);
        // Fewer ranks fit while the backlog is long, so that it drains.
        double draining = Math.max(LEAST_WHILE_DRAINING, Math.min(1, LONG_BACKLOG * load.limit() / sample.backlog()));
        // Some calls never fit, whatever the costs say, or there would be none for the limit to act on.
        double demand = total / current.nanos;
        double fittingLoad = probing ? FITTING_LOAD_IN_PROBE : FITTING_LOAD;
        current.fittingBelow = current.positionOf(fittingLoad * Math.min(capacity, demand));
        // One user's calls all have about one label, and must not all fit because the threshold falls among them.
        double withMargin = Math.min(RANK_MARGIN * Math.min(fittingLoad, draining) * capacity, FITTING_LOAD * demand);
        double margin = BUCKETS_PER_OCTAVE * Math.log(RANK_MARGIN) / Math.log(2);
        current.ranksFitBelow = Math.min(current.fittingBelow, current.positionOf(withMargin) - margin);
        current.marginalBelow = current.positionOf(MARGINAL_LOAD * capacity);
    }

    /**
     * One call's standing.
     *
     * @param small whether another tenant asks for twice as much, or in a lower priority
     */
    record Claim(Band band, boolean small, double cost, TenantUsage usage, Episode episode) {

        /**
         * The limit for this call. A costly call keeps those behind it waiting for longer, so it gets less of the room
         * above U: a quarter, if it costs four times the mean.
         */
        int limitAmong(Limits limits) {
            int limit = limits.of(band);
            double room = limit - episode.useful;
            return band == Band.FITTING || room <= 0 || cost <= COSTLY * episode.meanCost
                    ? limit
                    : (int) Math.ceil(episode.useful + room * episode.meanCost / cost);
        }

        /**
         * Counts the call as admitted, and returns a permit that also tells the tenant what it has cost.
         *
         * @param inFlight with this call, from which its wait follows by Little's law
         */
        Permit admit(Permit permit, int inFlight) {
            episode.admitted.add((long) cost);
            episode.admittedCalls.increment();
            if (inFlight > LONGEST_QUEUE * (episode.useful + 1) || episode.throughput == 0) {
                return permit;
            }
            double waitNanos = Math.max(0, inFlight - episode.useful) / episode.throughput;
            return new Permit() {
                @Override
                public void cancel(Call call) {
                    permit.cancel(call);
                }

                @Override
                public void complete(Call call, Outcome outcome, long endNanos) {
                    double nanos = (double) (endNanos - call.nanos());
                    // Failures are often the first to end, and would make a tenant look cheap.
                    if (outcome == Outcome.SUCCESS) {
                        // The wait is known only to within a factor of two, so the cost moves no further than it must.
                        usage.ended(Math.max(nanos - 2 * waitNanos, Math.min(nanos - waitNanos / 2, cost)), cost);
                    }
                    permit.complete(call, outcome, endNanos);
                }
            };
        }
    }

    private record Demand(TenantUsage usage, double position, long at) {}

    /** What is counted during one overload. */
    private static final class Episode {

        /** The cost of this round's calls, by label. */
        final AtomicLongArray offered = new AtomicLongArray(BUCKETS);

        /** The same for recent rounds, and how long they took. */
        final double[] work = new double[BUCKETS];

        /** The cost of the calls that were admitted in this round, and in recent ones. */
        final LongAdder admitted = new LongAdder();

        final LongAdder admittedCalls = new LongAdder();
        double admittedWork;
        double admittedCount;
        double nanos;
        double ageNanos;

        final List<TenantUsage> onlyTenant;

        /** Gives each new tenant its first draw. */
        final TenantUsage newcomers;

        /** The share of a tenant's memory that has been filled since counting began. */
        volatile double countedShare = 1;

        volatile double meanCost = Double.MAX_VALUE;
        volatile double useful;
        volatile double throughput;

        // Until the first round has been counted, only the priorities are known.
        volatile double fittingBelow = BUCKETS_PER_PRIORITY;
        volatile @Nullable Demand largest;

        /** When a tenant other than the largest last called. */
        volatile long othersAt;

        volatile double ranksFitBelow = BUCKETS_PER_PRIORITY;
        volatile double marginalBelow = BUCKETS;

        Episode(long now) {
            this.onlyTenant =
                    BY_IMPORTANCE.stream().map(each -> new TenantUsage(now, 0)).toList();
            this.newcomers = new TenantUsage(now, 0);
        }

        /** Notes a tenant's position, and returns the highest that any has now. A lost update is soon made good. */
        double largestWith(TenantUsage usage, double position, long now) {
            Demand known = largest;
            if (known != null && !known.usage.equals(usage)) {
                othersAt = now;
            }
            if (known != null
                    && !known.usage.equals(usage)
                    && known.position > position
                    && now - known.at < TenantUsage.MEMORY_NANOS) {
                return known.position;
            }
            largest = new Demand(usage, position, now);
            return position;
        }

        /** The position below which the offered calls need so many workers. */
        double positionOf(double workers) {
            double left = workers * nanos;
            for (int i = 0; i < BUCKETS; i++) {
                if (work[i] > left) {
                    return i + left / work[i];
                }
                left -= work[i];
            }
            return BUCKETS;
        }
    }
}
