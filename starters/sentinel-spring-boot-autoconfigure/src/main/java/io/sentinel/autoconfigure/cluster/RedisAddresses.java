package io.sentinel.autoconfigure.cluster;

import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import io.sentinel.autoconfigure.cluster.RedisTarget.Access;
import io.sentinel.redis.internal.RedisUrls;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/**
 * Finds the Redis for cluster limits: that of our own URL, or else the one that Spring Boot would use. Without Spring
 * Data Redis, Boot reads no {@code spring.data.redis} key, so they are read here and ranked as Boot ranks them.
 */
final class RedisAddresses {

    static final String OWN_URL = "spring.cloud.sentinel.cluster.redis.url";

    private static final String PREFIX = "spring.data.redis.";

    private final ApplicationContext context;
    private final Binder binder;

    RedisAddresses(ApplicationContext context) {
        this.context = context;
        this.binder = Binder.get(context.getEnvironment());
    }

    /** Empty unless a server is named: Boot's default of localhost would only ever be a guess. */
    Optional<RedisTarget> find() {
        Optional<String> own = text(OWN_URL);
        if (own.isPresent()) {
            return Optional.of(new RedisTarget(List.of(RedisUrls.parse(OWN_URL, own.get())), bundle().orElse(null)));
        }
        boolean named = Stream.of("url", "host", "port", "sentinel.master")
                        .anyMatch(key -> text(PREFIX + key).isPresent())
                || Stream.of("cluster.nodes", "masterreplica.nodes")
                        .anyMatch(key -> !list(key).isEmpty());
        Optional<ConnectionDetailsBean> details = ConnectionDetailsBean.find(context);
        if (details.isPresent() && (named || !details.get().isFromProperties())) {
            return Optional.of(DetailsAddresses.of(details.get(), this));
        }
        return named ? Optional.of(new RedisTarget(fromProperties(), bundle().orElse(null))) : Optional.empty();
    }

    /** Beside the nodes of Redis Sentinel or a cluster, a URL gives only the user, the password and the database. */
    private List<RedisURI> fromProperties() {
        Optional<RedisURI> url = text(PREFIX + "url").map(text -> RedisUrls.parse(PREFIX + "url", text));
        boolean tls = enablesTls() || hasTlsUrl();
        Access access = url.map(parsed -> accessOf(parsed, tls)).orElseGet(() -> accessOf("", tls));
        int database = url.map(RedisURI::getDatabase).orElseGet(() -> number("database", 0));

        Optional<String> master = text(PREFIX + "sentinel.master");
        if (master.isPresent()) {
            List<RedisURI.Builder> sentinels = nodes("sentinel.nodes", RedisURI.DEFAULT_SENTINEL_PORT);
            return access.toMaster(master.get(), database, sentinels, accessOf("sentinel.", tls));
        }
        if (!list("cluster.nodes").isEmpty()) {
            return access.toEach(nodes("cluster.nodes", RedisURI.DEFAULT_REDIS_PORT), 0);
        }
        if (!list("masterreplica.nodes").isEmpty()) {
            return access.toEach(nodes("masterreplica.nodes", RedisURI.DEFAULT_REDIS_PORT), database);
        }
        if (url.isPresent()) {
            url.get().setSsl(tls || url.get().isSsl());
            return List.of(url.get());
        }
        String host = text(PREFIX + "host").orElse("localhost");
        return access.toEach(
                List.of(RedisURI.Builder.redis(host, number("port", RedisURI.DEFAULT_REDIS_PORT))), database);
    }

    /** The application's bundle for Redis, also for a URL of our own. */
    Optional<SslBundle> bundle() {
        return text(PREFIX + "ssl.bundle")
                .map(name -> context.getBean(SslBundles.class).getBundle(name));
    }

    boolean enablesTls() {
        return binder.bind(PREFIX + "ssl.enabled", Boolean.class)
                .orElseGet(() -> text(PREFIX + "ssl.bundle").isPresent());
    }

    boolean hasTlsUrl() {
        return text(PREFIX + "url").filter(url -> url.startsWith("rediss")).isPresent();
    }

    private List<RedisURI.Builder> nodes(String key, int defaultPort) {
        return list(key).stream()
                .map(String::strip)
                .map(node -> RedisUrls.parse(
                        PREFIX + key, "redis://" + (node.matches(".*:\\d+") ? node : node + ":" + defaultPort)))
                .map(node -> RedisURI.Builder.redis(node.getHost(), node.getPort()))
                .toList();
    }

    private Access accessOf(String group, boolean tls) {
        return new Access(
                text(PREFIX + group + "username").orElse(""),
                text(PREFIX + group + "password").orElse(""),
                tls);
    }

    private static Access accessOf(RedisURI url, boolean tls) {
        RedisCredentials given = Objects.requireNonNull(
                url.getCredentialsProvider().resolveCredentials().block());
        return new Access(
                given.hasUsername() ? given.getUsername() : "",
                given.hasPassword() ? new String(given.getPassword()) : "",
                tls);
    }

    private List<String> list(String key) {
        return binder.bind(PREFIX + key, Bindable.listOf(String.class)).orElseGet(List::of);
    }

    private int number(String key, int otherwise) {
        return binder.bind(PREFIX + key, Integer.class).orElseGet(() -> otherwise);
    }

    private Optional<String> text(String key) {
        return Optional.ofNullable(binder.bind(key, String.class).orElse(null)).filter(value -> !value.isBlank());
    }
}
