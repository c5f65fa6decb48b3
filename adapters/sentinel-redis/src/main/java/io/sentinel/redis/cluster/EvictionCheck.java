package io.sentinel.redis.cluster;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.lang.System.Logger.Level;
import java.util.List;

/** Warns once of a server that evicts keys. Every key of ours has an expiry, so any policy may pick it. */
final class EvictionCheck {

    private static final System.Logger LOG = System.getLogger("io.sentinel");
    private static final String POLICY = "maxmemory_policy:";

    private boolean warned;

    /** Blocks. It asks with INFO, as hosted services switch CONFIG off. */
    void check(StatefulRedisConnection<String, String> server) {
        if (warned) {
            return;
        }
        List<String> memory;
        try {
            memory = server.sync().info("memory").lines().toList();
        } catch (RedisCommandExecutionException notPermitted) {
            return;
        }
        for (String line : memory) {
            if (line.startsWith(POLICY) && !line.endsWith(":noeviction") && !memory.contains("maxmemory:0")) {
                warned = true;
                LOG.log(
                        Level.WARNING,
                        "The Redis of the cluster limits has the maxmemory-policy " + line.substring(POLICY.length())
                                + ". When its memory is full it evicts limits, and a spent limit starts afresh;"
                                + " use a Redis with noeviction");
            }
        }
    }
}
