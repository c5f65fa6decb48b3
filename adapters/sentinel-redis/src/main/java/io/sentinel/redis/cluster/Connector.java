package io.sentinel.redis.cluster;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.sentinel.redis.internal.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to a server, to the master among several, to the master that Redis Sentinel names, or to a whole
 * Redis Cluster. Used by one thread at a time.
 */
final class Connector implements AutoCloseable {

    static final Duration TIMEOUT = Duration.ofSeconds(1);

    private final List<RedisURI> addresses;
    private final String ownKey;
    private final Clients clients;
    private final EvictionCheck eviction = new EvictionCheck();
    private @Nullable RedisClusterClient cluster;

    /** @param ownKey a hash that this instance may write to */
    Connector(List<RedisURI> addresses, SslOptions ssl, String ownKey) {
        this.addresses = addresses;
        this.ownKey = ownKey;
        for (RedisURI address : addresses) {
            address.setTimeout(TIMEOUT);
            address.getSentinels().forEach(sentinel -> sentinel.setTimeout(TIMEOUT));
        }
        this.clients = Clients.awaitingEveryReply(TIMEOUT, ssl);
    }

    /** Blocks. The first address that answers says whether it is part of a cluster. */
    Connection open() {
        if (cluster != null) {
            cluster.refreshPartitions();
            return connect(cluster);
        }
        RuntimeException failure = new RedisException("No address");
        for (RedisURI address : addresses) {
            try {
                return probe(clients.single().connect(address));
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        throw failure;
    }

    private Connection probe(StatefulRedisConnection<String, String> connection) {
        try {
            if (!isClusterNode(connection)) {
                if (addresses.size() > 1) {
                    // A replica refuses even a write that changes nothing, and then the next address is tried.
                    connection.sync().hdel(ownKey, "");
                }
                eviction.check(connection);
                return new Connection(connection, connection.async(), List.of());
            }
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
        connection.close();
        if (cluster == null) {
            cluster = clients.cluster(addresses);
        }
        return connect(cluster);
    }

    /**
     * The user of a single server needs no permission to ask this. If it is a cluster after all, the first key that lies
     * on another node shows it, and {@link Link} names the permission.
     */
    private static boolean isClusterNode(StatefulRedisConnection<String, String> connection) {
        try {
            connection.sync().clusterNodes();
            return true;
        } catch (RedisCommandExecutionException refused) {
            return false;
        }
    }

    /** Connects to every master now. Lettuce 7 may reject the command that it opens a node's connection for. */
    private Connection connect(RedisClusterClient cluster) {
        StatefulRedisClusterConnection<String, String> connection = cluster.connect();
        List<StatefulRedisConnection<String, String>> masters = new ArrayList<>();
        try {
            for (RedisClusterNode node : connection.getPartitions()) {
                if (!node.getSlots().isEmpty()) {
                    StatefulRedisConnection<String, String> master = connection.getConnection(
                            node.getUri().getHost(), node.getUri().getPort());
                    master.sync().ping();
                    eviction.check(master);
                    masters.add(master);
                }
            }
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
        return new Connection(connection, connection.async(), masters);
    }

    @Override
    public void close() {
        clients.close();
    }
}
