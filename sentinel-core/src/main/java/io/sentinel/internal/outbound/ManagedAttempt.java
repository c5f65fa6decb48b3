package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.OutboundEvent.Kind;
import io.sentinel.spi.Priority;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One attempt of a call: how long it may take, what it sends along, and what its end teaches. */
final class ManagedAttempt implements Attempt {

    /**
     * A probe of an ejected instance gets this many times the usual latency, and at least the shortest time. If the
     * instance hangs, the call then still has time to go elsewhere.
     */
    private static final int PROBE_PATIENCE = 10;

    private static final long SHORTEST_PROBE_NANOS = 250 * MILLISECOND;

    final ManagedCall call;
    final @Nullable String address;
    final long began;

    // The service sets these under its lock, before the attempt is handed out.
    @Nullable
    Instance instance;

    boolean probe;

    private final long deadline;
    private final @Nullable RequestState nested;
    private @Nullable AttemptResult result;
    private boolean toldNotToRetry;

    ManagedAttempt(ManagedCall call, @Nullable String address, long deadline, long now) {
        this.call = call;
        this.address = address;
        this.deadline = deadline;
        this.began = now;
        if (call.nest != null && hasRuleTimeout()) {
            this.nested = RequestState.narrowed(call.request, now + call.rule.timeoutNanos());
            call.nest.accept(nested);
        } else {
            this.nested = null;
        }
    }

    /** It is rounded up, so that a client which times out has really reached the deadline. */
    @Override
    public long timeoutNanos() {
        long nanos = allowedNanos();
        if (probe && call.couldRepeat()) {
            long usual = call.service.usualNanos(call.endpoint);
            nanos = usual == 0 ? nanos : Math.min(nanos, Math.max(SHORTEST_PROBE_NANOS, PROBE_PATIENCE * usual));
        }
        return nanos == NO_TIMEOUT ? NO_TIMEOUT : wholeMillis(nanos) * MILLISECOND;
    }

    private long allowedNanos() {
        long left = deadline == RequestState.NO_DEADLINE ? NO_TIMEOUT : deadline - began;
        return hasRuleTimeout() ? Math.min(left, call.rule.timeoutNanos()) : left;
    }

    private static long wholeMillis(long nanos) {
        return Math.max(1, (nanos + MILLISECOND - 1) / MILLISECOND);
    }

    @Override
    public boolean hasRuleTimeout() {
        return call.rule.timeoutNanos() > 0;
    }

    @Override
    public void propagate(BiConsumer<String, String> headers) {
        if (!call.target.isOurs()) {
            return;
        }
        long timeout = call.engine.settings.deadlines() ? timeoutNanos() : NO_TIMEOUT;
        if (timeout != NO_TIMEOUT) {
            headers.accept(Headers.TIMEOUT, Long.toString(timeout / MILLISECOND));
        }
        // A normal priority is all that an unsigned header, or a call outside any request, would have to say.
        boolean hasClaims = call.request != null && call.engine.callerHeader.signs();
        if (call.isThrottled() && (hasClaims || call.priority != Priority.NORMAL)) {
            headers.accept(Headers.CALLER, callerHeader());
        }
    }

    /** A request is signed once, where it enters the system, and the same text is passed on from there. */
    private String callerHeader() {
        RequestState request = call.request;
        boolean outside = request != null && request.hasOutsideDeadline() && !hasRuleTimeout();
        if (call.followUp && call.service.isShedding(call.endpoint, call.tenant())) {
            // Shedding this call would waste the backend's earlier work for the request, so it is shed last.
            return call.engine.callerHeader.write(call.priority, 0, call.tenant(), outside, began);
        }
        String header = request == null ? null : request.header(call.priority, outside);
        if (header == null) {
            header = call.engine.callerHeader.write(call.priority, call.rank(), call.tenant(), outside, began);
            if (request != null) {
                request.keepHeader(call.priority, outside, header);
            }
        }
        return header;
    }

    @Override
    public void end(AttemptResult reported, @Nullable String retryHeader) {
        boolean refusal = reported == AttemptResult.REFUSED || reported == AttemptResult.FAILURE;
        AttemptResult ended = refusal && Headers.ELSEWHERE.equals(retryHeader) ? AttemptResult.OVERLOADED : reported;
        synchronized (this) {
            if (result != null) {
                return;
            }
            result = ended;
            toldNotToRetry = Headers.NEVER.equals(retryHeader);
        }
        long now = call.engine.now();
        // The callee has the same deadline, so its error may come just before our own time-out.
        boolean cutByDeadline = ended != AttemptResult.SUCCESS
                && ended != AttemptResult.CANCELLED
                && Deadlines.isReached(deadline, now);
        call.service.end(this, ended, cutByDeadline, now);
        call.service.announce();
        if (nested != null) {
            nested.end();
        }
        if (cutByDeadline) {
            call.engine.events.publish(Kind.DEADLINE_EXPIRED, call.service.name, call.resource);
        }
        if (ended == AttemptResult.SUCCESS) {
            if (call.request != null) {
                call.request.servedBy(call.service);
            }
        } else if (Headers.NEVER.equals(retryHeader)) {
            call.giveUp();
        }
    }

    /** Null until it has ended. */
    synchronized @Nullable AttemptResult result() {
        return result;
    }

    synchronized boolean forbidsRetry() {
        return toldNotToRetry || result == AttemptResult.REFUSED;
    }
}
