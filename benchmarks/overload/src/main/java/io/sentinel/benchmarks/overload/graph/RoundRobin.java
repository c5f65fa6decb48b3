package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Spring Cloud's usual client, with a peer around it: each instance in turn, and a fixed time-out. */
@SuppressWarnings("EnumOrdinal") // An array is the quickest map from a service.
final class RoundRobin implements Protection {

    private final Graph graph;
    private final Peer peer;
    private final int[] turns = new int[Service.values().length];

    RoundRobin(Replica replica, Peer peer) {
        this.graph = replica.graph;
        this.peer = peer;
        Arrays.fill(turns, replica.address.hashCode() & 0xffff);
    }

    @Override
    public @Nullable Admitted admit(Message message) {
        Consumer<Boolean> permit = peer.admit();
        if (permit == null) {
            return null;
        }
        return new Admitted() {
            @Override
            public Call call(Service service) {
                return new Attempts(service, message.request.route.write());
            }

            @Override
            public void end(Outcome outcome) {
                permit.accept(outcome == Outcome.SUCCESS);
            }
        };
    }

    @Override
    public void close() {
        peer.close();
    }

    private final class Attempts implements Call {
        private final Service service;
        private final boolean write;
        private final ToLongFunction<AttemptResult> retries = peer.retries();
        private Consumer<Boolean> permit = Peer.FREE;
        private int turn;
        private int attempts;

        Attempts(Service service, boolean write) {
            this.service = service;
            this.write = write;
            this.turn = turns[service.ordinal()]++;
        }

        @Override
        public Replica choose(List<Replica> replicas) {
            return replicas.get(turn++ % replicas.size());
        }

        @Override
        public long begin(Replica replica, Message message) {
            Consumer<Boolean> granted = peer.call(service);
            if (granted == null) {
                return NO;
            }
            permit = granted;
            attempts++;
            return Graph.DEADLINE_NANOS;
        }

        @Override
        public long end(AttemptResult result, Message message) {
            permit.accept(result == AttemptResult.SUCCESS);
            if (result == AttemptResult.SUCCESS || (write && result != AttemptResult.NOT_SENT)) {
                return NO;
            }
            if (graph.frameworkAttempts > 1) {
                return attempts < graph.frameworkAttempts ? 0 : NO;
            }
            return Math.max(NO, retries.applyAsLong(result));
        }
    }
}
