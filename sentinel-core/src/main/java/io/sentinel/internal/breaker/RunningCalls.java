package io.sentinel.internal.breaker;

import io.sentinel.spi.Call;
import org.jspecify.annotations.Nullable;

/**
 * The calls in flight under a slow-call rule that are not slow yet, oldest first. Each call leaves once, by ending or
 * by being found slow, so each is counted once. Thread-safe.
 *
 * @param <C> the calls
 */
final class RunningCalls<C extends RunningCalls.Node<C>> {

    /**
     * One call's place in the list.
     *
     * @param <C> the class itself
     */
    abstract static class Node<C extends Node<C>> {
        final Call call;

        /** From when the call is timed, as far as the list knows. */
        long since;

        boolean listed;

        @Nullable
        C earlier;

        @Nullable
        C later;

        Node(Call call) {
            this.call = call;
        }
    }

    private @Nullable C first;
    private @Nullable C last;

    /** Lets most calls see without the lock that nothing is slow. */
    private volatile long firstSince = Long.MAX_VALUE;

    synchronized void add(C node, long since) {
        node.since = since;
        node.listed = true;
        node.earlier = last;
        if (last == null) {
            first = node;
            firstSince = since;
        } else {
            last.later = node;
        }
        last = node;
    }

    /** False if the call has been found slow already. */
    synchronized boolean remove(C node) {
        if (!node.listed) {
            return false;
        }
        C earlier = node.earlier;
        C later = node.later;
        if (earlier == null) {
            first = later;
            firstSince = later == null ? Long.MAX_VALUE : later.since;
        } else {
            earlier.later = later;
        }
        if (later == null) {
            last = earlier;
        } else {
            later.earlier = earlier;
        }
        node.earlier = null;
        node.later = null;
        node.listed = false;
        return true;
    }

    /** Takes out a call that has been running for {@code slowNanos}; null if there is none. */
    @Nullable
    C pollSlow(long slowNanos, long now) {
        return firstSince > now - slowNanos ? null : poll(now - slowNanos, now);
    }

    private synchronized @Nullable C poll(long startedBy, long now) {
        for (C oldest = first; oldest != null && oldest.since <= startedBy; oldest = first) {
            remove(oldest);
            // Time in a queue is not the call's own, so a call that waited is timed from its admission.
            oldest.since = oldest.call.isWaiting() ? now : oldest.call.nanos();
            if (oldest.since <= startedBy) {
                return oldest;
            }
            add(oldest, oldest.since);
        }
        return null;
    }
}
