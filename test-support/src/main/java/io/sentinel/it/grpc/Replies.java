package io.sentinel.it.grpc;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A call that was started without waiting, and what has come back. */
public final class Replies extends ClientCall.Listener<String> {

    public final ClientCall<String, String> call;
    public final List<String> received = new CopyOnWriteArrayList<>();
    public final CompletableFuture<Status> closed = new CompletableFuture<>();
    public volatile Metadata trailers;

    private Replies(ClientCall<String, String> call) {
        this.call = call;
    }

    public static Replies open(Channel channel, MethodDescriptor<String, String> method) {
        return open(channel, method, CallOptions.DEFAULT);
    }

    public static Replies open(Channel channel, MethodDescriptor<String, String> method, CallOptions options) {
        Replies replies = new Replies(channel.newCall(method, options));
        replies.call.start(replies, new Metadata());
        replies.call.request(100);
        return replies;
    }

    public static Replies to(Channel channel, MethodDescriptor<String, String> method, String... requests) {
        Replies replies = open(channel, method);
        Arrays.stream(requests).forEach(replies.call::sendMessage);
        replies.call.halfClose();
        return replies;
    }

    public Status status() {
        assertThat(closed).succeedsWithin(PATIENCE);
        return closed.join();
    }

    @Override
    public void onMessage(String message) {
        received.add(message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        this.trailers = trailers;
        closed.complete(status);
    }
}
