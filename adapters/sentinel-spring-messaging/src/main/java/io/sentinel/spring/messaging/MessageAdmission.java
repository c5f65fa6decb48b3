package io.sentinel.spring.messaging;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.spi.Outcome;
import java.time.Duration;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Asks the engine until it admits a delivery.
 *
 * <p>A batch that a limit cannot admit whole takes its permits in instalments, and runs when it has them all. At 200 a
 * second, a batch of 500 takes 200 at once, 200 a second later and 100 a second after that. Overdrawing would not do, as
 * a window forgets its debt: it would let such a batch through every second.
 */
final class MessageAdmission {

    /** When a refusal gives no time to retry, as under a concurrency limit, the sleeps double from this. */
    private static final long FIRST_SLEEP_NANOS = Duration.ofMillis(1).toNanos();

    private static final Set<String> SYSTEM_LIMITS_BY_WEIGHT = Set.of("qps", "thread");

    private final MessageGuard guard;
    private final WaitState state;
    private final SortedMap<String, Integer> weights;
    private final Pause pause;
    private long sleepNanos = FIRST_SLEEP_NANOS;

    MessageAdmission(Delivery delivery, SortedMap<String, Integer> weights, Pause pause) {
        this.guard = delivery.guard;
        this.state = delivery.state;
        this.weights = weights;
        this.pause = pause;
    }

    AsyncEntry await() throws Pause.Ended {
        Long promised = null;
        while (true) {
            try {
                AsyncEntry entry = ask(wholeRequest());
                state.spendPrepaid();
                return entry;
            } catch (BlockException refusal) {
                // A batch that fits is told a time. If it is still refused then, single messages keep overtaking it.
                long now = guard.time().nanoTime();
                if (promised == null) {
                    promised =
                            now + refusal.getRetryAfter().orElse(Duration.ZERO).toNanos();
                }
                String resource = refusal.getResourceName();
                if (now - promised >= 0 && owed(resource) > 1 && goesByWeight(refusal)) {
                    payInInstalments(resource);
                } else {
                    sleepAfter(refusal);
                }
            }
        }
    }

    /** Takes all but the last permit, which belongs to the entry that the listener runs in. */
    private void payInInstalments(String resource) throws Pause.Ended {
        int instalment = owed(resource) / 2;
        while (owed(resource) > 1) {
            instalment = Math.min(instalment, owed(resource) - 1);
            try {
                ask(request(resource, instalment)).end(Outcome.IGNORED);
                state.prepay(resource, instalment);
                instalment *= 2;
            } catch (BlockException refusal) {
                if (instalment > 1) {
                    instalment /= 2;
                } else {
                    sleepAfter(refusal);
                }
            }
        }
    }

    private static boolean goesByWeight(BlockException refusal) {
        return refusal instanceof SystemBlockException system
                ? SYSTEM_LIMITS_BY_WEIGHT.contains(system.getLimitType())
                : refusal.getKind() != BlockException.Kind.DEGRADE
                        && refusal.getKind() != BlockException.Kind.AUTHORITY;
    }

    private int owed(String resource) {
        return Math.max(1, weights.getOrDefault(resource, 1) - state.prepaid(resource));
    }

    private EntryRequest wholeRequest() {
        return weights.keySet().stream()
                .map(resource -> request(resource, owed(resource)))
                .reduce(EntryRequest::and)
                .orElseThrow();
    }

    private static EntryRequest request(String resource, int permits) {
        return EntryRequest.of(resource)
                .type(EntryType.IN)
                .count(permits)
                .context(Context.of(MessageGuard.CONTEXT_NAME, resource, null))
                .deferrable();
    }

    private AsyncEntry ask(EntryRequest request) throws Pause.Ended {
        CompletableFuture<AsyncEntry> answer = guard.engine().admit(request);
        pause.await(answer);
        try {
            return answer.join();
        } catch (CompletionException failed) {
            throw BlockException.find(failed).orElseThrow(() -> failed);
        }
    }

    /** New rules end the sleep. The jitter keeps consumers that were refused together from asking together. */
    private void sleepAfter(BlockException refusal) throws Pause.Ended {
        pause.setReason(refusal);
        long left;
        if (refusal.getRetryAfter().isPresent()) {
            left = refusal.getRetryAfter().get().toNanos();
        } else {
            left = ThreadLocalRandom.current().nextLong(sleepNanos / 2, sleepNanos);
            sleepNanos = Math.min(2 * sleepNanos, Pause.SLICE_NANOS);
        }
        // A permit can come back early, or an operator can reset a quota, so no promised time is trusted for long.
        pause.sleepUnlessRulesChange(Math.min(left, 10 * Pause.SLICE_NANOS));
    }
}
