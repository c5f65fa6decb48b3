package io.sentinel.redis.cluster;

import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * An open connection to one server or to every master of a cluster, and how promptly it answers. Its commands have no
 * time-out: a server that was paused runs them when it resumes, and only its reply tells what they did.
 */
final class Connection {

    private static final long LAST_REPLIES_MILLIS = 500;

    private final StatefulConnection<String, String> channel;
    private final RedisScriptingAsyncCommands<String, String> commands;
    private final List<StatefulRedisConnection<String, String>> clusterNodes;

    /** Oldest first. It is its own lock, and the two fields below mirror it for readers. */
    private final Set<Sent> unanswered = new LinkedHashSet<>();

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
        Sent entry = new Sent(reply, System.nanoTime());
        synchronized (unanswered) {
            unanswered.add(entry);
            mirror();
        }
        CompletionStage<T> sent;
        try {
            sent = command.get();
        } catch (RuntimeException e) {
            sent = CompletableFuture.failedStage(e);
        }
        sent.whenComplete((result, fault) -> {
            roundTripNanos = System.nanoTime() - entry.at();
            synchronized (unanswered) {
                unanswered.remove(entry);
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
            oldestSentAt = unanswered.iterator().next().at();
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

    /** Blocks. Replies that are on their way get a moment to arrive, and the commands of the others fail. */
    void close() {
        CompletableFuture.allOf(awaitedReplies())
                .orTimeout(LAST_REPLIES_MILLIS, TimeUnit.MILLISECONDS)
                .handle((arrived, lost) -> true)
                .join();
        channel.close();
        for (CompletableFuture<?> reply : awaitedReplies()) {
            reply.completeExceptionally(new RedisException("The connection was closed"));
        }
    }

    private CompletableFuture<?>[] awaitedReplies() {
        synchronized (unanswered) {
            return unanswered.stream().map(Sent::reply).toArray(CompletableFuture<?>[]::new);
        }
    }

    private record Sent(CompletableFuture<?> reply, long at) {}
}
