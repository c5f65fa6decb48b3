package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.internal.keys.KeyTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the endpoints among the bottlenecks. Only the thread that closes rounds uses it.
 *
 * <p>All endpoints start at the first, which is right for the CPU and for a pool that all use. An endpoint that shows
 * none of the wait there moves to another, which has a limit of its own.
 */
final class Bottlenecks {

    /** More bottlenecks than this are seldom overloaded at once, and each costs every round a little. */
    private static final int MOST_BOTTLENECKS = 8;

    /** After this long without a queue the endpoints are put together again, as the next queue may be one for all. */
    private static final long REGROUP_NANOS = 2 * SECOND;

    /** Calls that take this long, and so many times as long as the others, would drown the others out. */
    private static final double SLOW_NANOS = 500.0 * MILLISECOND;

    private static final double FAR_SLOWER = 10;

    private final List<Bottleneck> bottlenecks = new ArrayList<>();
    private final @Nullable KeyTable<TenantUsage> tenants;
    private long regroupedAt;
    private long bottlenecksMade;

    /** Without {@code tenants}, all calls are of one. */
    Bottlenecks(@Nullable KeyTable<TenantUsage> tenants) {
        this.tenants = tenants;
    }

    /** Empty until the first is added, which then stays. */
    List<Bottleneck> all() {
        return bottlenecks;
    }

    /** Starts to follow an endpoint, unless it has a bottleneck. */
    void follow(Endpoint endpoint) {
        if (endpoint.bottleneck == null) {
            join(endpoint, bottlenecks.get(0));
        }
    }

    private static void join(Endpoint endpoint, Bottleneck bottleneck) {
        endpoint.bottleneck = bottleneck;
        endpoint.sharing.clear();
        bottleneck.members.add(endpoint);
    }

    Bottleneck addBottleneck(long now) {
        String name = "#" + bottlenecksMade++;
        Bottleneck added = new Bottleneck(since -> new FairShare(tenants, name, since), now);
        bottlenecks.add(added);
        return added;
    }

    /** Two limits on one queue would each take the other's calls for part of its baselines, and grow without end. */
    private void mergeOverloaded(long now) {
        List<Bottleneck> overloaded =
                bottlenecks.stream().filter(Bottleneck::isQueueing).toList();
        for (int i = 1; i < overloaded.size(); i++) {
            Bottleneck into = overloaded.get(0);
            Bottleneck other = overloaded.get(i);
            into.absorb(other, now);
            other.members.forEach(member -> join(member, into));
            other.members.clear();
        }
    }

    /** Merges, splits and forgets by what the round has shown. */
    void regroup(long now) {
        if (bottlenecks.stream().map(Bottleneck::shedding).anyMatch(one -> one != null && one.mayShareQueue())) {
            mergeOverloaded(now);
        }
        long troubledAt = regroupedAt;
        for (int i = bottlenecks.size() - 1; i >= 0; i--) {
            Bottleneck each = bottlenecks.get(i);
            troubledAt = Math.max(troubledAt, each.troubledAt());
            boolean maySplit = each.maySplit(now);
            for (int m = each.members.size() - 1; m >= 0; m--) {
                Endpoint member = each.members.get(m);
                if (member.isIdle(now)) {
                    each.members.remove(m);
                    member.bottleneck = null;
                    member.publish(Terms.FREE, null);
                } else if (isMisplaced(member, each, maySplit)) {
                    move(member, each, now);
                } else if (each.isCalm() && !each.queue.exists()) {
                    member.sharing.clear();
                } else if (each.isBlocked(now) && member.open() == 0) {
                    // Others' calls hold every place. That it waited in an earlier queue must not keep it out for good.
                    member.sharing.clear();
                }
            }
            if (i > 0 && each.members.isEmpty() && !each.log.isActive()) {
                bottlenecks.remove(i);
            }
        }
        if (now - troubledAt > REGROUP_NANOS) {
            regroupedAt = now;
            Bottleneck first = bottlenecks.get(0);
            for (Bottleneck each : bottlenecks.subList(1, bottlenecks.size())) {
                for (Endpoint member : List.copyOf(each.members)) {
                    if (!isFarApart(member, first)) {
                        each.release(member);
                        join(member, first);
                    }
                }
            }
        }
    }

    private static boolean isMisplaced(Endpoint member, Bottleneck at, boolean maySplit) {
        // The wait of the only member that is measured is its own.
        if (!member.holdsPlaces()
                || at.members.stream().noneMatch(other -> !other.equals(member) && other.holdsPlaces())) {
            return false;
        }
        // The quickest calls end first, so those that have ended prove nothing while many others are overdue.
        boolean showsNoWait = maySplit && !member.hasManyOverdue() && member.sharing.showsNoWait(member.baseline);
        // Calls that hang would take every place from those that do stand in the queue.
        boolean hangs = at.isOverloaded() && at.queue.hasLeftBehind(member);
        return showsNoWait || hangs || (member.baseline.nanos() > at.load.meanBaseline() && isFarApart(member, at));
    }

    private static boolean isFarApart(Endpoint endpoint, Bottleneck bottleneck) {
        double longer = Math.max(endpoint.baseline.nanos(), bottleneck.load.meanBaseline());
        double shorter = Math.min(endpoint.baseline.nanos(), bottleneck.load.meanBaseline());
        return shorter > 0 && longer > Math.max(SLOW_NANOS, FAR_SLOWER * shorter);
    }

    private void move(Endpoint member, Bottleneck from, long now) {
        Bottleneck to = bottlenecks.stream()
                .filter(each -> !each.equals(from) && !each.isShedding() && !each.queue.exists())
                .filter(each -> !isFarApart(member, each))
                .findFirst()
                .orElseGet(() -> bottlenecks.size() < MOST_BOTTLENECKS ? addBottleneck(now) : from);
        if (!to.equals(from)) {
            from.release(member);
            join(member, to);
        }
    }
}
