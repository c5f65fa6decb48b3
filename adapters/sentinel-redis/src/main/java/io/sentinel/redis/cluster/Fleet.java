package io.sentinel.redis.cluster;

import io.sentinel.datasource.LastGoodCopy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * What the heartbeat tells this instance of the others: how many they are, and of which concurrency limits one of them
 * holds more than its share. Both are needed once Redis cannot be asked.
 */
final class Fleet {

    /** Every instance reads all notices with each heartbeat. */
    static final int MOST_NOTICES = 64;

    private static final long LEASE_MILLIS = 3000;
    private static final long NOTICE_LEASE_MILLIS = 1500;

    /** After a flush or a restart the others are missing until their next heartbeat, so a lower count has to last. */
    private static final long LOWER_COUNT_NANOS = TimeUnit.SECONDS.toNanos(2);

    final String instance = UUID.randomUUID().toString();
    final String key;

    private final LastGoodCopy copy;
    private volatile int size;
    private volatile Map<Long, Long> ownNotices = Map.of();
    private volatile Notices notices = new Notices(Map.of(), 0);

    // For the thread that calls save().
    private int saved;

    // Guarded by this.
    private boolean lower;
    private long lowerSince;

    Fleet(String key, LastGoodCopy copy) {
        this.key = key;
        this.copy = copy;
        saved = copy.read()
                .map(String::strip)
                .filter(text -> text.matches("[1-9]\\d{0,5}"))
                .map(Integer::parseInt)
                .orElse(1);
        size = saved;
    }

    /** The last known number of instances, from an earlier run if Redis has not answered yet. */
    int size() {
        return size;
    }

    /** Keeps the number for the next run. Blocks if it has changed. */
    void save() {
        int current = size;
        if (current != saved) {
            saved = current;
            copy.write(Integer.toString(current));
        }
    }

    /** Sets this instance's notices: the places that all instances hold, by the number of the limit. */
    void announce(Map<Long, Long> places) {
        ownNotices = places;
    }

    /** The places of a limit that all instances hold, by a notice that was read after {@code since}; otherwise 0. */
    long placesNoticed(long limit, long since) {
        Notices latest = notices;
        return latest.readAt() - since > 0 ? latest.places().getOrDefault(limit, 0L) : 0;
    }

    /** Renews this instance's lease in the list of live ones. */
    CompletableFuture<Void> beat(Connection connection) {
        List<Object> args = new ArrayList<>(List.of(instance, LEASE_MILLIS, NOTICE_LEASE_MILLIS, MOST_NOTICES));
        ownNotices.forEach((limit, places) -> args.addAll(List.of(limit, places)));
        return connection.run(Script.HEARTBEAT, key, args).thenAccept(this::read);
    }

    private synchronized void read(List<Long> result) {
        long now = System.nanoTime();
        int seen = result.get(0).intValue();
        if (!lower) {
            lowerSince = now;
        }
        lower = seen < size && now - lowerSince < LOWER_COUNT_NANOS;
        if (!lower) {
            size = seen;
        }
        Map<Long, Long> places = new HashMap<>();
        for (int i = 1; i < result.size(); i += 2) {
            places.put(result.get(i), result.get(i + 1));
        }
        notices = new Notices(places, now);
    }

    /** Redis was out of reach, which is no time in which the others have been missing. */
    synchronized void interrupted() {
        lower = false;
    }

    /** Leaves the list, so that the others need not wait for the lease to run out. */
    CompletableFuture<?> leave(Connection connection) {
        return connection.run(Script.PLACES, key, List.of(instance, 0, 0, 0, LEASE_MILLIS));
    }

    private record Notices(Map<Long, Long> places, long readAt) {}
}
