package io.sentinel.redis.cluster;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the keys that one rule has in Redis, so that callers who make up values cannot fill it. A key that exists is
 * never affected; at the bound no new one is created until others have expired.
 *
 * <p><b>Error bound.</b> A script cannot touch both a key and the count in a cluster, so instances report their keys
 * afterwards. Each creates at most a hundredth of the bound beyond what Redis has confirmed, so a rule has at most the
 * bound plus 1% for each instance. A key counts for up to a sixteenth of its longest life after it has expired.
 */
final class Census {

    private static final System.Logger LOG = System.getLogger("io.sentinel");
    private static final int PERIODS_IN_A_LIFE = 16;
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long WARN_AGAIN_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final long SHORTEST_IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Link link;
    private final String key;
    private final String resource;
    private final int most;
    private final int mostUnconfirmed;

    /** What is yet to be reported: changes in the number of keys, by the end of the period in which they expire. */
    private final Map<Long, Long> changes = new HashMap<>();

    private long counted;

    /** The keys that were created, and are not in {@code counted} yet. */
    private int unconfirmed;

    /** The commands on their way that may create a key. */
    private int reserved;

    private boolean asking;
    private boolean rejected;
    private long askedAt = System.nanoTime();
    private long lastUsed = askedAt;
    private long warnedAt = askedAt - WARN_AGAIN_NANOS;
    private long idleNanos = SHORTEST_IDLE_NANOS;

    Census(Link link, String key, String resource, int most) {
        this.link = link;
        this.key = key;
        this.resource = resource;
        this.most = most;
        this.mostUnconfirmed = Math.max(1, most / 100);
    }

    /** Whether a command may create its key. If so, {@link #release} must follow when the command has ended. */
    synchronized boolean reserve(long now) {
        lastUsed = now;
        boolean room = unconfirmed + reserved < Math.min(mostUnconfirmed, most - counted);
        if (room) {
            reserved++;
        }
        return room;
    }

    synchronized void release() {
        reserved--;
    }

    /** Notes when a key was to expire before a command and after it, in microseconds; 0 stands for no key. */
    synchronized void moved(long before, long after, Size size) {
        long life = size.longestLifeMicros();
        idleNanos = Math.max(idleNanos, TimeUnit.MICROSECONDS.toNanos(life));
        long periodMillis = Math.max(1, life / 1000 / PERIODS_IN_A_LIFE);
        if (before > 0) {
            change((before / 1000 / periodMillis + 1) * periodMillis, -1);
        }
        if (after > 0) {
            change((after / 1000 / periodMillis + 1) * periodMillis, 1);
        }
        if (before == 0 && after > 0) {
            unconfirmed++;
        }
    }

    private void change(long periodEnd, long keys) {
        changes.merge(periodEnd, keys, (earlier, more) -> earlier + more == 0 ? null : earlier + more);
    }

    /**
     * Tells why a key could not be created: true if the bound is reached, and false if reports are only lagging, so that
     * it is worth trying again.
     */
    synchronized boolean confirmFull(long now) {
        boolean full = counted + unconfirmed >= most;
        if (full && now - warnedAt >= WARN_AGAIN_NANOS) {
            warnedAt = now;
            LOG.log(
                    Level.WARNING,
                    "A cluster rule of " + resource + " has reached its bound of " + most
                            + " keys in Redis. For further values each instance enforces its share. If they are"
                            + " genuine, raise spring.cloud.sentinel.cluster.max-keys-per-rule");
        }
        return full || rejected;
    }

    /** Reports at once if many keys are unconfirmed, and otherwise once a second if there is cause. */
    void exchange(long now) {
        Map<Long, Long> sent;
        int confirming;
        synchronized (this) {
            boolean urgent = !rejected && unconfirmed > 0 && (counted == 0 || unconfirmed * 4L >= mostUnconfirmed);
            boolean cause = !changes.isEmpty() || unconfirmed > 0 || counted >= most;
            if (asking || !link.isConnected() || !(urgent || (cause && now - askedAt >= SECOND_NANOS))) {
                return;
            }
            asking = true;
            askedAt = now;
            sent = Map.copyOf(changes);
            confirming = unconfirmed;
            changes.clear();
        }
        List<Long> args = new ArrayList<>();
        sent.forEach((periodEnd, keys) -> args.addAll(List.of(periodEnd, keys)));
        link.send(Script.CENSUS, key, args, reply -> receive(reply, sent, confirming));
    }

    private synchronized void receive(Link.Reply reply, Map<Long, Long> sent, int confirming) {
        asking = false;
        rejected = reply.rejected();
        List<Long> result = reply.result();
        if (result == null) {
            sent.forEach(this::change);
        } else {
            counted = result.get(0);
            unconfirmed -= confirming;
        }
    }

    /** Whether the rule has not been used for as long as its keys live. */
    synchronized boolean isIdle(long now) {
        return now - lastUsed > idleNanos && reserved == 0 && !asking;
    }
}
