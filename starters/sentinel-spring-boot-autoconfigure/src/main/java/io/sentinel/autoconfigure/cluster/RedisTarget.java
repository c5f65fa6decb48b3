package io.sentinel.autoconfigure.cluster;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** The addresses of one Redis, and the certificates for it. Without a bundle, those of the JVM apply. */
record RedisTarget(List<RedisURI> addresses, @Nullable SslBundle bundle) {

    SslOptions ssl() {
        return bundle == null
                ? SslOptions.create()
                : SslOptions.builder()
                        .keyManager(bundle.getManagers().getKeyManagerFactory())
                        .trustManager(bundle.getManagers().getTrustManagerFactory())
                        .build();
    }

    /** What all nodes of one kind have in common. An empty text stands for none. */
    record Access(String username, String password, boolean tls) {

        RedisURI to(RedisURI.Builder address) {
            if (!password.isEmpty() && !username.isEmpty()) {
                address.withAuthentication(username, password);
            } else if (!password.isEmpty()) {
                address.withPassword(password.toCharArray());
            }
            return address.withSsl(tls).build();
        }

        List<RedisURI> toEach(List<RedisURI.Builder> nodes, int database) {
            return nodes.stream().map(node -> to(node.withDatabase(database))).toList();
        }

        List<RedisURI> toMaster(String master, int database, List<RedisURI.Builder> sentinels, Access toSentinels) {
            RedisURI.Builder address =
                    RedisURI.builder().withSentinelMasterId(master).withDatabase(database);
            sentinels.forEach(node -> address.withSentinel(toSentinels.to(node)));
            return List.of(to(address));
        }

        @Override
        public String toString() {
            return "Access";
        }
    }
}
