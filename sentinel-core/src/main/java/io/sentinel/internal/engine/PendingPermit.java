package io.sentinel.internal.engine;

import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import java.util.concurrent.CompletableFuture;

/**
 * A decision that is on its way from a permit store. What the other guards granted is kept apart from it, so that none
 * of their permits is released on the store's thread or the timer's.
 *
 * @param answer always completes normally, within the store's deadline, and never with another pending permit
 * @param held what the call holds meanwhile; neither refused nor pending
 */
public record PendingPermit(CompletableFuture<Permit> answer, Permit held) implements Permit {

    public PendingPermit(CompletableFuture<Permit> answer) {
        this(answer, Permit.FREE);
    }

    /** The whole decision. Blocks until the answer has come. */
    public Permit join(Call call) {
        return Permits.and(held, answer.join(), call);
    }

    PendingPermit and(Permit other, Call call) {
        return other instanceof PendingPermit pending
                ? new PendingPermit(
                        answer.thenCombine(pending.answer, (first, second) -> Permits.and(first, second, call)),
                        Permits.and(held, pending.held, call))
                : new PendingPermit(answer, Permits.and(held, other, call));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling a permit does not throw.
    public void cancel(Call call) {
        held.cancel(call);
        answer.thenAccept(permit -> permit.cancel(call));
    }
}
