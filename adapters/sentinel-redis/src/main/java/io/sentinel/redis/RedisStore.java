package io.sentinel.redis;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.datasource.remote.StoreSettings;
import io.sentinel.redis.internal.Clients;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A string key in Redis, and a channel whose messages carry the whole document. A published document holds until the
 * key next changes, or until the connection is lost, since later messages may be lost with it. An empty message stands
 * for the key's value. Redis does not announce a {@code SET}, so the key is read every 3 seconds.
 */
public final class RedisStore implements RuleStore {

    private final RedisSettings settings;
    private final String key;
    private final String channel;
    private @Nullable Clients clients;
    private @Nullable Session session;

    /** @param channel empty if nothing is published */
    public RedisStore(RedisSettings settings, String key, String channel) {
        this.settings = Objects.requireNonNull(settings, "settings");
        this.key = StoreSettings.required("rule-key", key, "the key that holds the rules");
        this.channel = channel.strip();
    }

    @Override
    public String location() {
        return "redis " + settings + " " + key;
    }

    /** A flush, an eviction and a restart without persistence all look like a deletion. */
    @Override
    public boolean losesDocuments() {
        return true;
    }

    @Override
    public @Nullable String read(Runnable changed) {
        if (clients == null) {
            clients = new Clients(settings.timeout, SslOptions.create());
            clients.single().addListener(new RedisConnectionStateListener() {
                @Override
                public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                    changed.run();
                }
            });
        }
        if (session != null && !session.isOpen()) {
            endSession();
        }
        try {
            if (session == null) {
                session = new Session(clients.single());
                session.listen(clients.single(), changed);
            }
            return session.read();
        } catch (RuntimeException e) {
            endSession();
            throw e;
        }
    }

    private void endSession() {
        if (session != null) {
            session.close();
            session = null;
        }
    }

    @Override
    public void close() {
        if (clients != null) {
            clients.close();
        }
    }

    /** Two connections, because a subscriber can send no GET in the older protocol. */
    private final class Session {

        private final StatefulRedisConnection<String, String> commands;
        private final AtomicReference<@Nullable String> message = new AtomicReference<>();
        private @Nullable StatefulRedisPubSubConnection<String, String> subscriber;
        private @Nullable String stored;
        private @Nullable String document;

        Session(RedisClient client) {
            commands = client.connect(RedisUris.of(settings));
        }

        void listen(RedisClient client, Runnable changed) {
            if (!channel.isEmpty()) {
                subscriber = client.connectPubSub(RedisUris.of(settings));
                subscriber.addListener(new RedisPubSubAdapter<>() {
                    @Override
                    public void message(String from, String text) {
                        message.set(text);
                        changed.run();
                    }
                });
            }
        }

        @Nullable
        String read() {
            if (subscriber != null) {
                // Before the read, so that no change falls between the two; and each time, to find a dead connection.
                subscriber.sync().subscribe(channel);
            }
            String published = message.getAndSet(null);
            String value = commands.sync().get(key);
            boolean keyChanged = !Objects.equals(value, stored);
            stored = value;
            if (published != null && !published.isBlank() && (!keyChanged || value == null)) {
                document = published;
            } else if (keyChanged || published != null) {
                document = value;
            }
            return document;
        }

        boolean isOpen() {
            return commands.isOpen() && (subscriber == null || subscriber.isOpen());
        }

        void close() {
            commands.close();
            if (subscriber != null) {
                subscriber.close();
            }
        }
    }
}
