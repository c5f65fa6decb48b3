package io.sentinel.autoconfigure.cluster;

import io.lettuce.core.RedisURI;
import io.sentinel.autoconfigure.cluster.RedisTarget.Access;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.SslBundle;

/** The Redis that a connection-details bean names, such as one from Docker Compose or a service binding. */
final class DetailsAddresses {

    private static final String BUNDLE = "getSslBundle";

    private DetailsAddresses() {}

    /** As in Boot, Redis Sentinel comes first, then a cluster, a master with replicas, and a single server. */
    static RedisTarget of(ConnectionDetailsBean details, RedisAddresses properties) {
        Optional<ConnectionDetailsBean> sentinel = details.part("getSentinel");
        ConnectionDetailsBean servers = sentinel.or(() -> details.part("getCluster"))
                .or(() -> details.part("getMasterReplica"))
                .or(() -> details.part("getStandalone"))
                .orElseThrow(() -> new IllegalStateException(
                        details.target().getClass().getName() + " names no Redis; set " + RedisAddresses.OWN_URL));

        // The bundle is on the details in Boot 4, on their parts in Boot 3.5, and only in the properties before that.
        boolean knowsTls = details.has(BUNDLE) || servers.has(BUNDLE);
        Optional<SslBundle> bundle = knowsTls
                ? details.value(BUNDLE, SslBundle.class).or(() -> servers.value(BUNDLE, SslBundle.class))
                : properties.bundle();
        boolean tls = (knowsTls ? bundle.isPresent() : properties.enablesTls())
                || (details.isFromProperties() && properties.hasTlsUrl());

        Access access = accessOf(details, tls);
        int database = servers.value("getDatabase", Integer.class).orElse(0);
        List<RedisURI.Builder> nodes = servers.has("getHost")
                ? List.of(node(servers, "getHost", "getPort"))
                : servers.nodes().stream()
                        .map(node -> node(node, "host", "port"))
                        .toList();
        return new RedisTarget(
                sentinel.isPresent()
                        ? access.toMaster(text(servers, "getMaster"), database, nodes, accessOf(servers, tls))
                        : access.toEach(nodes, database),
                bundle.orElse(null));
    }

    private static Access accessOf(ConnectionDetailsBean details, boolean tls) {
        return new Access(text(details, "getUsername"), text(details, "getPassword"), tls);
    }

    private static RedisURI.Builder node(ConnectionDetailsBean node, String host, String port) {
        return RedisURI.Builder.redis(
                text(node, host), node.value(port, Integer.class).orElseThrow());
    }

    private static String text(ConnectionDetailsBean details, String getter) {
        return details.value(getter, String.class).orElse("");
    }
}
