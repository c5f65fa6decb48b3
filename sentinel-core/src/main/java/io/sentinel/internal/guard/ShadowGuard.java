package io.sentinel.internal.guard;

import io.sentinel.internal.Services;
import io.sentinel.spi.Call;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import java.util.concurrent.CompletableFuture;

/** Asks a resource's shadow rules as if they were real, reports what they would refuse, and admits at once. */
record ShadowGuard(Plan plan, Services services) implements Guard {

    @Override
    public Permit reserve(Call call) {
        Permit answer = plan.reserve(call);
        return answer instanceof Pending pending
                ? new Eventually(
                        pending.answer().thenApplyAsync(late -> held(pending.join(call), call), services.callbacks()))
                : held(answer, call);
    }

    private Permit held(Permit answer, Call call) {
        if (answer instanceof Permit.Refused refused) {
            services.listeners().onShadowRefusal(call, refused.refusal());
            return Permit.FREE;
        }
        return answer instanceof Permit.Delayed delayed ? delayed.permit() : answer;
    }

    /** A permit store's answer that the call did not wait for. */
    @SuppressWarnings("FutureReturnValueIgnored") // Releasing a permit does not throw.
    private record Eventually(CompletableFuture<Permit> permit) implements Permit {

        @Override
        public void cancel(Call call) {
            permit.thenAccept(held -> held.cancel(call));
        }

        @Override
        public void complete(Call call, Outcome outcome, long endNanos) {
            permit.thenAccept(held -> held.complete(call, outcome, endNanos));
        }
    }
}
