package io.sentinel.internal.cluster;

import io.sentinel.internal.Services;
import io.sentinel.internal.Timer;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.engine.PendingPermit;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.Permits;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Asks the permit store, and falls back when it fails or misses its deadline. */
public final class SharedPermits implements PermitSource {

    private static final PermitStore.Answer UNAVAILABLE = new PermitStore.Unavailable();

    private final PermitStore store;
    private final Sharing sharing;
    private final String name;
    private final InstanceShare share;
    private final long deadlineNanos;
    private final RefusalFactory refusals;
    private final Services services;

    SharedPermits(
            PermitStore store,
            Sharing sharing,
            String name,
            InstanceShare share,
            RefusalFactory refusals,
            Services services) {
        this.store = store;
        this.sharing = sharing;
        this.name = name;
        this.share = share;
        this.deadlineNanos = store.deadline(sharing.rule()).toNanos();
        this.refusals = refusals;
        this.services = services;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback settles the decision, which is what is returned.
    public Permit take(Call call, Object key, Limit limit) {
        PermitStore.SharedLimit shared = limitOf(key, share.total(limit));
        CompletableFuture<PermitStore.Answer> answer = ask(shared, call);
        if (answer.isDone()) {
            return decide(answer.join(), shared, call, key, limit).permit();
        }
        CompletableFuture<Decision> decision = new CompletableFuture<>();
        Timer.Alarm deadline = services.waits()
                .after(deadlineNanos, due -> decision.complete(decide(UNAVAILABLE, shared, call, key, limit)));
        answer.thenAccept(late -> {
            if (deadline.cancel()) {
                decision.complete(decide(late, shared, call, key, limit));
            } else if (late instanceof PermitStore.Granted granted) {
                decision.thenAccept(decided -> settleLate(granted, decided, call));
            }
        });
        return new PendingPermit(decision.thenApply(Decision::permit));
    }

    private PermitStore.SharedLimit limitOf(Object key, double count) {
        return new PermitStore.SharedLimit(sharing.rule(), name, sharing.perKey() ? key : null, count);
    }

    /** This instance's part of the limit. */
    public Limit shareOf(Limit limit) {
        return share.partOf(limit);
    }

    /** See {@link PermitStore#charge}. */
    public void charge(Call call, Object key, Limit limit, long permits, long mostOwed) {
        services.faults()
                .isolate(
                        store,
                        () -> store.charge(limitOf(key, share.total(limit)), call.resource(), permits, mostOwed));
    }

    public CompletionStage<Long> used(String resource, Object key) {
        return store.used(limitOf(key, 1), resource);
    }

    public CompletionStage<Void> reset(String resource, Object key) {
        return store.reset(limitOf(key, 1), resource);
    }

    /** The result never fails. */
    private CompletableFuture<PermitStore.Answer> ask(PermitStore.SharedLimit shared, Call call) {
        try {
            return store.acquire(shared, call).toCompletableFuture().exceptionally(this::failed);
        } catch (Throwable fault) {
            return CompletableFuture.completedFuture(failed(fault));
        }
    }

    private PermitStore.Answer fallBack(PermitStore.SharedLimit shared, Call call) {
        try {
            PermitStore.Answer answer = store.fallBack(shared, call);
            return sharing.fallsBack() || answer instanceof PermitStore.Granted ? answer : UNAVAILABLE;
        } catch (Throwable fault) {
            return failed(fault);
        }
    }

    private PermitStore.Answer failed(Throwable fault) {
        services.faults().report(store, fault);
        return UNAVAILABLE;
    }

    private Decision decide(
            PermitStore.Answer given, PermitStore.SharedLimit shared, Call call, Object key, Limit limit) {
        try {
            // The share is spent whatever the answer, as far as it goes. Otherwise every brief stall of the store
            // would find some instance with a fresh one, and add that to a limit that is already used up.
            Permit own = sharing.fallsBack() ? share.take(call, key, limit) : Permit.FREE;
            boolean alone = !(given instanceof PermitStore.Granted || given instanceof PermitStore.Denied);
            PermitStore.Answer answer = alone && !(own instanceof Permit.Refused) ? fallBack(shared, call) : given;
            if (answer instanceof PermitStore.Denied denied) {
                own.complete(call, Outcome.IGNORED, call.nanos());
                long retryAfterNanos = denied.retryAfter().toNanos();
                return new Decision(new Permit.Refused(refusals.refuse(call, key, retryAfterNanos)), false);
            }
            if (answer instanceof PermitStore.Granted granted) {
                Permit counted = Permits.isolated(granted.permit(), services.faults());
                return new Decision(Permits.and(alone ? own : withoutAllowance(own, call), counted, call), false);
            }
            return new Decision(own, !(own instanceof Permit.Refused));
        } catch (Throwable fault) {
            services.faults().report(this, fault);
            return new Decision(Permit.FREE, true);
        }
    }

    /** @param uncounted whether the call was admitted without the store knowing of it */
    private record Decision(Permit permit, boolean uncounted) {}

    /** A permit of the share, whose allowance is not the one that counts while the store answers. */
    private record WithoutAllowance(Permit permit) implements Permit {

        @Override
        public void cancel(Call call) {
            permit.cancel(call);
        }

        @Override
        public void complete(Call call, Outcome outcome, long endNanos) {
            permit.complete(call, outcome, endNanos);
        }
    }

    private static Permit withoutAllowance(Permit own, Call call) {
        if (Permits.isImmediate(own)) {
            return new WithoutAllowance(own);
        }
        own.cancel(call);
        return Permit.FREE;
    }

    /** A grant that came after the deadline stays spent if nothing else counts its call, and is returned otherwise. */
    private void settleLate(PermitStore.Granted granted, Decision decided, Call call) {
        Permit permit = Permits.isolated(granted.permit(), services.faults());
        if (decided.uncounted()) {
            permit.complete(call, Outcome.IGNORED, call.nanos());
        } else {
            permit.cancel(call);
        }
    }
}
