package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt on its way to a replica and back. Its sender hears the answer or the time-out, whichever comes first. */
final class Message {

    private static final long ONE_WAY_NANOS = VirtualTime.MILLISECOND / 2;

    /** A time-out is set in steps, so that the many messages which are answered soon do not fill the event queue. */
    private static final long LOOK_AGAIN_NANOS = 200 * VirtualTime.MILLISECOND;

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
        timeOutAfter(timeoutNanos);
    }

    private void timeOutAfter(long nanos) {
        long step = Math.min(nanos, LOOK_AGAIN_NANOS);
        time.after(step, () -> {
            if (sender != null && step < nanos) {
                timeOutAfter(nanos - step);
            } else if (sender != null) {
                retryHeader = null;
                deliver(AttemptResult.TIMEOUT);
            }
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
