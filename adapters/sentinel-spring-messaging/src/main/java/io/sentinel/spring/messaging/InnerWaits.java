package io.sentinel.spring.messaging;

import io.sentinel.block.BlockException;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * Makes a call inside a listener wait for its rate limit where it stands. Starting the listener over is not enough: one
 * that needs eight permits of a limit of five would repeat its first five calls for ever.
 *
 * <p>It waits only for a resource whose refusal has left a listener of the same messages before. Any other refusal may
 * be one that the application catches. One instance serves one delivery, on the thread that runs the listener.
 */
final class InnerWaits implements Predicate<BlockException> {

    /** The listener may hold a transaction or a connection meanwhile, so a longer wait is a last resort. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(5);

    /** From this many refused runs in a row, waiting between the runs has plainly not helped. */
    private static final int RUNS_BEFORE_LONG_WAIT = 3;

    private final Delivery delivery;
    private final String messages;
    private final Pause pause;
    private boolean ended;

    /** {@code messages} is the resource of the delivery's messages. */
    InnerWaits(Delivery delivery, String messages, Pause pause) {
        this.delivery = delivery;
        this.messages = messages;
        this.pause = pause;
    }

    /** Notes a refusal that the listener did not catch. */
    void escaped(BlockException refusal) {
        delivery.guard.noteUncaught(messages, refusal.getResourceName());
    }

    /** Whether a stop or a rebalance cut a wait short, so that the message must go back to the broker. */
    boolean wasEnded() {
        return ended;
    }

    @Override
    public boolean test(BlockException refusal) {
        Duration wait = refusal.getRetryAfter().orElse(null);
        if (ended
                || wait == null
                || refusal.getKind() == BlockException.Kind.DEGRADE
                || !delivery.guard.wasUncaught(messages, refusal.getResourceName())
                || (wait.compareTo(SHORT_WAIT) > 0 && delivery.state.refusedRuns() < RUNS_BEFORE_LONG_WAIT)) {
            return false;
        }
        pause.setReason(refusal);
        try {
            pause.sleepUnlessRulesChange(wait.toNanos());
        } catch (Pause.Ended early) {
            ended = true;
        }
        return !ended;
    }
}
