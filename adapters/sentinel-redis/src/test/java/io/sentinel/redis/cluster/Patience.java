package io.sentinel.redis.cluster;

import java.time.Duration;

/** Lets a test wait longer than users may, so that a busy build machine is not taken for an outage. */
final class Patience {

    private static final Duration LONG = Duration.ofSeconds(10);

    private Patience() {}

    static void forEveryRule(RedisPermitStore.Builder store) {
        store.deadlines(new Deadlines(LONG, LONG));
    }

    /** Windows under a minute keep their default. */
    static void forLongWindows(RedisPermitStore.Builder store) {
        store.deadlines(new Deadlines(Deadlines.DEFAULT.shortWindows(), LONG));
    }
}
