package io.sentinel.spring.messaging;

import io.sentinel.block.BlockException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a wait has come. A consumer that gives a message back only to receive it again keeps one of these, so that
 * the wait goes on where it was. It is thread-safe.
 */
final class WaitState {

    private static final long FIRST_BACK_OFF_NANOS = Duration.ofMillis(20).toNanos();
    private static final long LONGEST_BACK_OFF_NANOS = Duration.ofSeconds(5).toNanos();

    private final Map<String, Integer> prepaid = new HashMap<>();
    private int refusedRuns;
    private long backOffNanos;
    private long refusedAt;
    private long delayNanos;
    private long ruleChanges;

    /**
     * Running a listener again repeats its work, so it waits for as long as the refusal asks, and longer each time. The
     * growth also lets a limit recover enough for a listener that needs several of its permits.
     */
    synchronized void listenerWasRefused(@Nullable BlockException refusal, MessageGuard guard) {
        refusedRuns++;
        backOffNanos = Math.min(LONGEST_BACK_OFF_NANOS, Math.max(FIRST_BACK_OFF_NANOS, 2 * backOffNanos));
        long asked = refusal == null
                ? 0
                : refusal.getRetryAfter().orElse(Duration.ZERO).toNanos();
        delayNanos = Math.max(asked, backOffNanos);
        refusedAt = guard.time().nanoTime();
        ruleChanges = guard.ruleChanges();
    }

    synchronized void listenerFinished() {
        refusedRuns = 0;
        backOffNanos = 0;
    }

    /** How many runs of the listener in a row have ended in a refusal. */
    synchronized int refusedRuns() {
        return refusedRuns;
    }

    /** The time until the listener may run again; 0 or less if it may now. New rules end the wait. */
    synchronized long nanosLeft(MessageGuard guard) {
        return delayNanos == 0 || ruleChanges != guard.ruleChanges()
                ? 0
                : delayNanos - (guard.time().nanoTime() - refusedAt);
    }

    /** The permits that have been taken in advance for the resource's next batch. */
    synchronized int prepaid(String resource) {
        return prepaid.getOrDefault(resource, 0);
    }

    synchronized void prepay(String resource, int permits) {
        prepaid.merge(resource, permits, Integer::sum);
    }

    synchronized void spendPrepaid() {
        prepaid.clear();
    }
}
