package io.sentinel.grpc;

import io.grpc.Metadata;
import io.grpc.Status;
import io.sentinel.block.BlockException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** A refusal as a status and trailers. On both sides the status has the typed refusal as its cause. */
final class RefusalStatus {

    private static final Status ON_SERVER =
            Status.UNAVAILABLE.withDescription("Flow control limit exceeded (server side)");
    private static final Status ON_CLIENT =
            Status.UNAVAILABLE.withDescription("Flow control limit exceeded (client side)");

    private static final Metadata.Key<String> KIND = key("sentinel-refusal");
    private static final Metadata.Key<String> RETRY_AFTER_MILLIS = key("sentinel-retry-after-ms");
    private static final Metadata.Key<String> RETRY_PUSHBACK = key("grpc-retry-pushback-ms");
    private static final String DO_NOT_RETRY = "-1";
    private static final Pattern MILLIS = Pattern.compile("\\d{1,12}");

    private RefusalStatus() {}

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    static Status onClient(BlockException refusal) {
        return ON_CLIENT.withCause(refusal);
    }

    static Status onServer(BlockException refusal) {
        return ON_SERVER.withCause(refusal);
    }

    /** Marks the trailers as a refusal's, which also keeps a client's retry policy from adding to the load. */
    static Metadata mark(Metadata trailers, BlockException refusal) {
        List.of(KIND, RETRY_AFTER_MILLIS, RETRY_PUSHBACK).forEach(trailers::discardAll);
        trailers.put(KIND, refusal.getKind().key());
        trailers.put(RETRY_PUSHBACK, DO_NOT_RETRY);
        refusal.getRetryAfter()
                .ifPresent(wait -> trailers.put(
                        RETRY_AFTER_MILLIS,
                        Long.toString(wait.plusNanos(999_999).toMillis())));
        return trailers;
    }

    static boolean isRefusal(Metadata trailers) {
        return trailers.containsKey(KIND);
    }

    /** Adds what the engine tells the caller of a failed call, in a form that gRPC's own retry policy obeys too. */
    static void advise(Metadata trailers, String name, String value) {
        new Headers(trailers).set(name, value);
        trailers.discardAll(RETRY_PUSHBACK);
        trailers.put(RETRY_PUSHBACK, DO_NOT_RETRY);
    }

    /** The status as the caller should see it. Alibaba Sentinel's servers send the description with no trailers. */
    static Status received(Status status, Metadata trailers, String resource) {
        if (status.isOk()) {
            return status;
        }
        String kind = trailers.get(KIND);
        if (kind == null && !Objects.equals(status.getDescription(), ON_SERVER.getDescription())) {
            return status;
        }
        String millis = Objects.requireNonNullElse(trailers.get(RETRY_AFTER_MILLIS), "");
        Duration retryAfter = Duration.ofMillis(MILLIS.matcher(millis).matches() ? Long.parseLong(millis) : 0);
        return status.withCause(
                BlockException.remote(kind == null ? BlockException.Kind.FLOW : kindOf(kind), resource, retryAfter));
    }

    private static BlockException.Kind kindOf(String key) {
        return Arrays.stream(BlockException.Kind.values())
                .filter(kind -> kind.key().equals(key))
                .findFirst()
                .orElse(BlockException.Kind.CUSTOM);
    }
}
