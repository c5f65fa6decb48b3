package io.sentinel.redis.internal;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * A Lettuce client with threads of its own. Its connections fail fast and never reconnect: Lettuce would queue commands
 * during an outage and send them again after it, which would spend permits on calls that are long gone. Whoever uses
 * one opens another once it is closed, which also asks Redis Sentinel for the master again.
 */
public final class Clients implements AutoCloseable {

    /** The fewest that Lettuce accepts. They start when they are needed. */
    private static final int THREADS = 2;

    private static final long PATIENCE_MS = 2000;

    private final ClientResources resources = ClientResources.builder()
            .ioThreadPoolSize(THREADS)
            .computationThreadPoolSize(THREADS)
            .build();
    private final RedisClient single = RedisClient.create(resources);
    private final List<AbstractRedisClient> all = new CopyOnWriteArrayList<>(List.of(single));

    /** {@code timeout} is for connecting, and for each command. */
    public Clients(Duration timeout, SslOptions ssl) {
        this(timeout, TimeoutOptions.enabled(timeout), ssl);
    }

    /** {@code timeout} is for connecting. An asynchronous command waits for its reply until its connection is closed. */
    public static Clients awaitingEveryReply(Duration timeout, SslOptions ssl) {
        return new Clients(timeout, TimeoutOptions.create(), ssl);
    }

    private Clients(Duration timeout, TimeoutOptions commands, SslOptions ssl) {
        single.setOptions(ClientOptions.builder()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(commands)
                .socketOptions(SocketOptions.builder().connectTimeout(timeout).build())
                .sslOptions(ssl)
                .build());
    }

    /** For one server, or the master that Redis Sentinel names. */
    public RedisClient single() {
        return single;
    }

    /** A new client for the whole Redis Cluster that these nodes belong to, with the same threads and options. */
    public RedisClusterClient cluster(List<RedisURI> nodes) {
        RedisClusterClient cluster = RedisClusterClient.create(resources, nodes);
        cluster.setOptions(ClusterClientOptions.builder(single.getOptions())
                .validateClusterNodeMembership(false)
                .build());
        all.add(cluster);
        return cluster;
    }

    /** Closes every connection, and ends the threads. */
    @Override
    public void close() {
        try {
            all.forEach(client -> client.shutdown(0, PATIENCE_MS, TimeUnit.MILLISECONDS));
        } finally {
            resources.shutdown(0, PATIENCE_MS, TimeUnit.MILLISECONDS).awaitUninterruptibly(PATIENCE_MS);
        }
    }
}
