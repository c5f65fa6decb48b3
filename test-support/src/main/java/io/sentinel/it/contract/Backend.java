package io.sentinel.it.contract;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The work behind a guarded call, which lasts until the test ends it. */
public final class Backend {

    private final Queue<CompletableFuture<String>> running = new ConcurrentLinkedQueue<>();
    private final AtomicInteger started = new AtomicInteger();
    private final AtomicReference<@Nullable Fault> planted = new AtomicReference<>();

    /** Called by the application's handler, which then blocks on the result or hands it to its framework. */
    public CompletableFuture<String> work() {
        raisePlantedFault();
        CompletableFuture<String> result = new CompletableFuture<>();
        running.add(result);
        started.incrementAndGet();
        return result;
    }

    /**
     * Throws the fault that the test has planted, once. {@link #work} begins with this. A client's backend is across the
     * network, so its test also calls this from something inside the guard, such as a later interceptor.
     */
    public void raisePlantedFault() {
        Fault fault = planted.getAndSet(null);
        if (fault != null) {
            fault.raise();
        }
    }

    void plant(Fault fault) {
        planted.set(fault);
    }

    int started() {
        return started.get();
    }

    void succeed() {
        running.remove().complete("done");
    }

    void fail() {
        running.remove().completeExceptionally(new IllegalStateException("The backend failed"));
    }

    /** Wrapped as a dependent stage would wrap it, because the JDK's own wrapping asks for the message. */
    void failWith(Fault fault) {
        running.remove().completeExceptionally(new CompletionException("The backend failed", fault.create()));
    }

    void reset() {
        planted.set(null);
        while (!running.isEmpty()) {
            succeed();
        }
        started.set(0);
    }
}
