package io.sentinel.redis.cluster;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua scripts, each of which touches one key and so runs on Redis Cluster as it is. */
enum Script {
    WINDOW("rate.lua", "window.lua"),
    BUCKET("rate.lua", "bucket.lua"),
    PLACES("places.lua"),
    HEARTBEAT("heartbeat.lua"),
    CENSUS("census.lua"),
    RESET("reset.lua");

    private final String source;
    private final String digest;

    Script(String... parts) {
        source = Stream.of(parts).map(Script::read).collect(Collectors.joining("\n", read("common.lua") + "\n", ""));
        digest = Base16.digest(source.getBytes(StandardCharsets.UTF_8));
    }

    private static String read(String resource) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends the text only to a server that does not know it yet. */
    CompletionStage<List<Long>> run(RedisScriptingAsyncCommands<String, String> redis, String key, String... args) {
        String[] keys = {key};
        return redis.<List<Long>>evalsha(digest, ScriptOutputType.MULTI, keys, args)
                .exceptionallyCompose(fault -> fault instanceof RedisNoScriptException
                        ? redis.eval(source, ScriptOutputType.MULTI, keys, args)
                        : CompletableFuture.failedStage(fault));
    }
}
