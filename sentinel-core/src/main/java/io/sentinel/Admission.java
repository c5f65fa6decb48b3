package io.sentinel;

import io.sentinel.block.BlockException;
import io.sentinel.internal.Services;
import io.sentinel.internal.Timer;
import io.sentinel.internal.guard.Pending;
import io.sentinel.internal.guard.Permits;
import io.sentinel.internal.resource.Resource;
import io.sentinel.internal.resource.ResourceTable;
import io.sentinel.internal.stat.Cell;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes a call from its arrival to an entry or a refusal: asks its guards, sees out any wait, and counts the result. */
final class Admission {

    private final Services services;
    private final ResourceTable resources;
    private final PriorityResolvers priorities;
    private final UnfinishedEnds unfinishedEnds;

    Admission(Services services, ResourceTable resources, UnfinishedEnds unfinishedEnds) {
        this.unfinishedEnds = unfinishedEnds;
        this.services = services;
        this.resources = resources;
        this.priorities = new PriorityResolvers(services.faults());
        services.listeners().put(this, new SentinelListener() {
            @Override
            public void onShadowRefusal(Call call, BlockException refusal) {
                if (call instanceof Ticket ticket && ticket.cell != null) {
                    ticket.cell.wouldRefuse(ticket.count());
                }
            }
        });
    }

    /**
     * Asks the guards of each of the call's resources, and settles the call unless it has to wait. It never blocks,
     * and a fault of ours admits.
     *
     * <p>This is one long method on purpose. At this size the JIT does not inline it, which keeps the entry points
     * small enough to be inlined into their callers. A refusal is then thrown and caught in one frame, at half the cost.
     *
     * @return {@link Permit#FREE} if the call was admitted, or its refusal; anything else is for {@link #await} or
     *     {@link #whenAdmitted} to see out
     */
    Permit decide(Ticket call, @Nullable EntryRequest request, @Nullable Ticket parent) {
        unfinishedEnds.finish();
        if (call.inbound() && (request == null || request.priority == null)) {
            priorities.classify(call);
        }
        Permit held = Permit.FREE;
        Ticket calledFrom = parent;
        EntryRequest described = request;
        Ticket charged = request != null && call.isSameCallAs(request.outbound) ? request.outbound : null;
        for (Ticket ticket = call; ticket != null; ) {
            try {
                Resource resource = resources.get(ticket.resource(), ticket.nanos());
                ticket.cell = resource.stats().cell(ticket.caller(), ticket.inbound());
                if (ticket.cell == null) {

                    int type = described == null ? ResourceTypeConstants.COMMON : described.resourceType;
                    String above = calledFrom == null ? null : calledFrom.treeName();
                    ticket.cell = resources.addCell(ticket, type, above, ticket.nanos());
                }
                // Once refused, the remaining resources are only looked up, so that the refusal counts for them too.
                Permit own = held instanceof Permit.Refused
                        ? Permit.FREE
                        : resources.currentPlan(resource).after(charged).reserve(ticket);
                held = ticket.equals(call) ? own : Permits.and(held, InnerPermit.of(own, ticket), call);
            } catch (Throwable fault) {
                try {
                    services.faults().report(this, fault);
                } catch (StackOverflowError noRoomToReport) {
                    // What the call holds must still reach its entry.
                }
            }
            calledFrom = ticket;
            ticket = ticket.inner();
            described = described == null ? null : described.inner;
        }
        if (charged != null && !(held instanceof Permit.Refused)) {
            call.leaveUncounted();
        }
        if (Permits.isImmediate(held)) {
            call.admit(held, call.nanos());
            return Permit.FREE;
        }
        if (held instanceof Permit.Refused refused) {
            refuse(call, refused.refusal());
        } else {
            call.startWaiting();
        }
        return held;
    }

    /** The cell for a call whose own was dropped as idle before the call was counted. */
    Cell successorOf(Cell dropped, Ticket call) {
        return resources.addCell(
                call,
                ResourceTypeConstants.COMMON,
                dropped.calledFrom(),
                services.clock().now());
    }

    PriorityResolvers priorities() {
        return priorities;
    }

    /** Sees out the call's wait on this thread, if it has one. Returns its refusal, or null if it was admitted. */
    @Nullable
    BlockException await(Ticket ticket, Permit decision) {
        if (decision instanceof Permit.Refused refused) {
            return refused.refusal();
        }
        return Permits.isImmediate(decision) ? null : block(ticket, decision);
    }

    private @Nullable BlockException block(Ticket ticket, Permit decision) {
        Permit answer = decision instanceof Pending pending ? pending.join(ticket) : decision;
        boolean waited = true;
        if (answer instanceof Permit.Delayed delayed) {
            try {
                services.clock().sleepUntil(ticket.nanos() + delayed.waitNanos());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                waited = false;
            }
        }
        return conclude(ticket, answer, waited);
    }

    /** The same without blocking. Cancelling the result gives back whatever the call holds. */
    CompletableFuture<AsyncEntry> whenAdmitted(Ticket ticket, Permit decision) {
        if (Permits.isImmediate(decision)) {
            return CompletableFuture.completedFuture(ticket);
        }
        if (decision instanceof Permit.Refused refused) {
            return CompletableFuture.failedFuture(refused.refusal());
        }
        CompletableFuture<AsyncEntry> result = new CompletableFuture<>();
        follow(ticket, decision, result);
        return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks complete the result, which the caller holds.
    private void follow(Ticket ticket, Permit decision, CompletableFuture<AsyncEntry> result) {
        if (decision instanceof Pending pending) {
            if (pending.answer().isDone()) {
                follow(ticket, pending.join(ticket), result);
            } else {
                pending.answer().thenRunAsync(() -> follow(ticket, pending.join(ticket), result), services.callbacks());
            }
        } else if (decision instanceof Permit.Delayed delayed) {
            long left = ticket.nanos() + delayed.waitNanos() - services.clock().now();
            Timer.Alarm alarm = services.callBackAfter(left, waited -> deliver(ticket, delayed, waited, result));
            result.whenComplete((entry, cancelled) -> {
                if (alarm.cancel()) {
                    delayed.cancel(ticket);
                }
            });
        } else {
            deliver(ticket, decision, true, result);
        }
    }

    private void deliver(Ticket ticket, Permit answer, boolean waited, CompletableFuture<AsyncEntry> result) {
        if (result.isDone()) {
            answer.cancel(ticket);
            return;
        }
        BlockException refusal = conclude(ticket, answer, waited);
        if (refusal != null) {
            result.completeExceptionally(refusal);
        } else if (!result.complete(ticket)) {
            ticket.end(Outcome.IGNORED);
        }
    }

    /** Settles a call whose answer has come, and whose wait is over or was cut short. */
    private @Nullable BlockException conclude(Ticket ticket, Permit answer, boolean waited) {
        if (answer instanceof Permit.Refused refused) {
            return refuse(ticket, refused.refusal());
        }
        Permit held = answer;
        if (answer instanceof Permit.Delayed delayed) {
            if (!waited) {
                delayed.cancel(ticket);
                return refuse(ticket, delayed.ifAbandoned());
            }
            held = delayed.permit();
        }
        ticket.admit(held, services.clock().now());
        if (ticket.cell != null && Permits.isBorrowed(held)) {
            ticket.cell.borrowed(ticket.count());
        }
        return null;
    }

    private BlockException refuse(Ticket ticket, BlockException refusal) {
        for (Ticket each = ticket; each != null; each = each.inner()) {
            while (each.cell != null && !each.cell.refused(refusal.getKind(), each.count(), each.nanos())) {
                each.cell = successorOf(each.cell, each);
            }
        }
        services.listeners().onRefusal(ticket, refusal);
        return refusal;
    }

    /** The permit of a further resource, which must be released with that resource's call and not the outer one. */
    private record InnerPermit(Permit permit, Ticket ticket) implements Permit {

        static Permit of(Permit answer, Ticket ticket) {
            return Permits.map(answer, held -> new InnerPermit(held, ticket));
        }

        @Override
        public void cancel(Call outer) {
            permit.cancel(ticket);
        }

        @Override
        public void complete(Call outer, Outcome outcome, long endNanos) {
            permit.complete(ticket, outcome, endNanos);
        }

        @Override
        public Optional<Allowance> allowance(Call outer) {
            return permit.allowance(ticket);
        }
    }
}
