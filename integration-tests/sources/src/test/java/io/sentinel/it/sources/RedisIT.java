package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.it.servers.Link;
import io.sentinel.it.servers.Redis;
import io.sentinel.redis.RedisSettings;
import io.sentinel.redis.RedisStore;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RedisIT extends SourceContract {

    private Redis server;
    private RedisCommands<String, String> redis;

    @Override
    Link startServer() throws IOException {
        server = closedAtTheEnd(
                new Redis(directory, "requirepass " + SECRET, "user reader on >other-" + SECRET + " ~* &* +@all"));
        redis = closedAtTheEnd(RedisClient.create("redis://" + SECRET + "@127.0.0.1:" + server.port + "/2"))
                .connect()
                .sync();
        return new Link(server.port);
    }

    private RedisSettings.Builder settings() {
        return RedisSettings.builder()
                .server("127.0.0.1", link.port())
                .database(2)
                .credentials("", SECRET);
    }

    @Override
    RuleStore store() {
        return new RedisStore(settings().build(), key, key + "-changes");
    }

    @Override
    List<String> properties() {
        return List.of(
                "redis.host=127.0.0.1",
                "redis.port=" + link.port(),
                "redis.database=2",
                "redis.username=reader",
                "redis.password=other-" + SECRET,
                "redis.timeout=5000",
                "redis.rule-key=" + key,
                "redis.channel=changes");
    }

    @Override
    void put(String document) {
        redis.set(key, document);
        redis.publish(key + "-changes", document);
    }

    @Override
    void delete() {
        redis.del(key);
        redis.publish(key + "-changes", "");
    }

    @Override
    boolean losesDocuments() {
        return true;
    }

    @Test
    void aFlushKeepsTheRulesAndOnlyAnEmptyListClearsThem() {
        put(document("kept"));
        attach(store(), OFTEN);

        redis.flushall();

        awaitProblem(key + " no longer exists");
        assertThat(resources()).containsExactly("kept");
        put("[]");
        awaitRules();
    }

    @Test
    void anEmptyListThatIsPublishedWithADeletionClears() {
        put(document("first"));
        attach(store(), NEVER);

        redis.del(key);
        redis.publish(key + "-changes", "[]");

        awaitRules();
    }

    @Test
    void aPublishedDocumentHoldsUntilTheKeyChanges() throws Exception {
        put(document("stored"));
        try (RuleStore store = store()) {
            assertThat(store.read(() -> {})).isEqualTo(document("stored"));

            redis.publish(key + "-changes", document("published"));

            eventually().until(() -> document("published").equals(store.read(() -> {})));
            assertThat(store.read(() -> {})).isEqualTo(document("published"));
            redis.set(key, document("set"));
            assertThat(store.read(() -> {})).isEqualTo(document("set"));
        }
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        attach(new RedisStore(settings().credentials("", "not-" + SECRET).build(), key, ""), NEVER);

        awaitProblem("WRONGPASS");
    }

    @Test
    void redisSentinelNamesTheMaster() throws IOException {
        put(document("first"));
        try (Redis watcher = new Redis(
                directory,
                "--sentinel",
                "sentinel monitor main 127.0.0.1 " + server.port + " 1",
                "sentinel auth-pass main " + SECRET,
                "requirepass watcher-" + SECRET)) {
            RedisSettings settings = settings()
                    .sentinels(List.of("127.0.0.1:" + watcher.port), "main", "watcher-" + SECRET)
                    .build();
            link.cut();

            attach(new RedisStore(settings, key, key + "-changes"), NEVER);

            awaitRules("first");
            put(document("second"));
            awaitRules("second");
        }
    }
}
