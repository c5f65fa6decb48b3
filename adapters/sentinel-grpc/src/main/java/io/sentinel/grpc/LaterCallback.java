package io.sentinel.grpc;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells a client's listener about a call that never reached the channel, but never from within the caller's own stack.
 * A stream that reconnects in {@code onError} would otherwise recurse for as long as it is refused.
 */
final class LaterCallback implements Runnable {

    /** Stands in for the channel's executor, which gRPC does not lend to interceptors. Idle, it has no threads. */
    private static final Executor ELSEWHERE =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = new Thread(null, task, "sentinel-grpc", 0, false);
                thread.setDaemon(true);
                return thread;
            });

    private final Executor executor;
    private final Runnable callback;
    private volatile @Nullable Thread submitter = Thread.currentThread();

    private LaterCallback(Executor executor, Runnable callback) {
        this.executor = executor;
        this.callback = callback;
    }

    /** {@code executor} is the call's own, if it has one. A blocking stub notices only what runs there. */
    static void submit(@Nullable Executor executor, Runnable callback) {
        if (executor == null) {
            ELSEWHERE.execute(callback);
        } else {
            LaterCallback later = new LaterCallback(executor, callback);
            executor.execute(later);
            later.submitter = null;
        }
    }

    @Override
    public void run() {
        boolean inline = Thread.currentThread().equals(submitter);
        if (inline) {
            ELSEWHERE.execute(() -> executor.execute(callback));
        } else {
            callback.run();
        }
    }
}
