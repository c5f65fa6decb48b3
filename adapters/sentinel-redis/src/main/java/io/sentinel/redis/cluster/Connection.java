package io.sentinel.redis.cluster;

import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * An open connection to one server or to every master of a cluster, and how promptly it answers. Its commands have no
 * time-out: a server that was paused runs them when it resumes, and only its reply tells what they did.
 */
final class Connection {

    private final StatefulConnection<String, String> channel;
    private final RedisScriptingAsyncCommands<String, String> commands;
    private final List<StatefulRedisConnection<String, String>> clusterNodes;

    /** When each was sent, oldest first. It is its own lock, and the two fields below mirror it for readers. */
    private final Map<CompletableFuture<?>, Long> unanswered = new LinkedHashMap<>();

    private volatile int backlog;
    private volatile long oldestSentAt;
    private volatile long roundTripNanos;

    Connection(
            StatefulConnection<String, String> channel,
            RedisScriptingAsyncCommands<String, String> commands,
            List<StatefulRedisConnection<String, String>> clusterNodes) {
        this.channel = channel;
        this.commands = commands;
        this.clusterNodes = clusterNodes;
    }

    /** Never throws. A failure comes as Lettuce's exception, perhaps wrapped. */
    CompletableFuture<List<Long>> run(Script script, String key, List<?> args) {
        return track(() ->
                script.run(commands, key, args.stream().map(String::valueOf).toArray(String[]::new)));
    }

    /** Asks every master of a cluster, so that none closes its connection as idle, or fails unnoticed. */
    CompletableFuture<Void> pingNodes() {
        return CompletableFuture.allOf(clusterNodes.stream()
                .map(node -> track(() -> node.async().ping()))
                .toArray(CompletableFuture<?>[]::new));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback completes the reply.
    private <T> CompletableFuture<T> track(Supplier<CompletionStage<T>> command) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        long sentAt = System.nanoTime();
        synchronized (unanswered) {
            unanswered.put(reply, sentAt);
            mirror();
        }
        CompletionStage<T> sent;
        try {
            sent = command.get();
        } catch (RuntimeException e) {
            sent = CompletableFuture.failedStage(e);
        }
        sent.whenComplete((result, fault) -> {
            roundTripNanos = System.nanoTime() - sentAt;
            synchronized (unanswered) {
                unanswered.remove(reply);
                mirror();
            }
            if (fault == null) {
                reply.complete(result);
            } else {
                reply.completeExceptionally(fault);
            }
        });
        return reply;
    }

    private void mirror() {
        if (!unanswered.isEmpty()) {
            oldestSentAt = unanswered.values().iterator().next();
        }
        backlog = unanswered.size();
    }

    /** The number of commands that await their reply. */
    int backlog() {
        return backlog;
    }

    /** How long the oldest of them has waited. */
    long silenceNanos(long now) {
        return backlog == 0 ? 0 : Math.max(0, now - oldestSentAt);
    }

    /** How long a reply can be expected to take: as long as the latest did, or as the silence has lasted. */
    long delayNanos(long now) {
        return Math.max(roundTripNanos, silenceNanos(now));
    }

    /** Blocks. Commands that still await their reply fail. */
    void close() {
        channel.close();
        List<CompletableFuture<?>> lost;
        synchronized (unanswered) {
            lost = List.copyOf(unanswered.keySet());
        }
        lost.forEach(reply -> reply.completeExceptionally(new RedisException("The connection was closed")));
    }
}
