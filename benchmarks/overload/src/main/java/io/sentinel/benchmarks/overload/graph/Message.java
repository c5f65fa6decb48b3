package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt on its way to a replica and back. Its sender hears the answer or the time-out, whichever comes first. */
final class Message {

    private static final long ONE_WAY_NANOS = VirtualTime.MILLISECOND / 2;

    final Request request;
    final Map<String, String> headers = new HashMap<>(4);

    /** The retry header of the answer. */
    @Nullable
    String retryHeader;

    private final VirtualTime time;
    private @Nullable Consumer<AttemptResult> sender;

    Message(Request request, VirtualTime time) {
        this.request = request;
        this.time = time;
    }

    void send(Replica to, long timeoutNanos, Consumer<AttemptResult> whenOver) {
        sender = whenOver;
        time.after(ONE_WAY_NANOS, () -> to.receive(this));
        time.after(timeoutNanos, () -> {
            retryHeader = null;
            deliver(AttemptResult.TIMEOUT);
        });
    }

    void answer(AttemptResult result) {
        time.after(ONE_WAY_NANOS, () -> deliver(result));
    }

    private void deliver(AttemptResult result) {
        Consumer<AttemptResult> waiting = sender;
        sender = null;
        if (waiting != null) {
            waiting.accept(result);
        }
    }
}
