package io.sentinel.it.dubbo;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.dubbo.rpc.protocol.tri.CancelableStreamObserver;

/** What has come back on a stream. */
public class Replies<T> extends CancelableStreamObserver<T> {

    public final List<T> received = new CopyOnWriteArrayList<>();
    public final CompletableFuture<Throwable> ended = new CompletableFuture<>();

    @Override
    public void onNext(T reply) {
        received.add(reply);
    }

    @Override
    public void onError(Throwable error) {
        ended.complete(error);
    }

    @Override
    public void onCompleted() {
        ended.complete(null);
    }
}
