package io.sentinel.redis.cluster;

/**
 * What Redis last said of a rate limit. Other instances only add to it, so it is a lower bound for as long as it holds.
 *
 * @param permits the permits that were used
 * @param holdsUntil when the first of them comes back, on {@link System#nanoTime()}
 */
record Usage(long permits, long holdsUntil) {

    boolean holds(long now) {
        return now - holdsUntil < 0;
    }
}
