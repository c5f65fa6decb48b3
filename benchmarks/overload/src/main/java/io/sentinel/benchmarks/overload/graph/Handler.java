package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.Outcome;
import java.util.Iterator;

/** The application's code for one admitted request: its own work, and then its calls in turn. Any failure fails it. */
final class Handler {

    private final Replica replica;
    private final Graph graph;
    private final Message message;
    private final Protection.Admitted admitted;
    private final Iterator<Service> calls;

    Handler(Replica replica, Message message, Protection.Admitted admitted) {
        this.replica = replica;
        this.graph = replica.graph;
        this.message = message;
        this.admitted = admitted;
        this.calls = message.request.route.callsOf(replica.service).iterator();
    }

    void start() {
        graph.tally.ran(message.request, replica.service);
        if (graph.happens(replica.failureRate)) {
            // Failing is quick, which is what draws a balancer that looks at latency alone.
            graph.time.after(VirtualTime.MILLISECOND, () -> end(Outcome.FAILURE));
        } else {
            replica.work(() -> {
                graph.tally.worked(message.request, replica.service);
                callNext();
            });
        }
    }

    private void callNext() {
        if (calls.hasNext()) {
            Service service = calls.next();
            graph.tally.calls++;
            attempt(service, admitted.call(service));
        } else {
            end(Outcome.SUCCESS);
        }
    }

    private void attempt(Service service, Protection.Call call) {
        Replica chosen = call.choose(graph.discover(service));
        Message sent = new Message(message.request, graph.time);
        long timeout = call.begin(chosen, sent);
        if (timeout == Protection.Call.NO) {
            end(Outcome.IGNORED);
            return;
        }
        graph.tally.attempts++;
        sent.send(chosen, timeout, result -> {
            long wait = call.end(result, sent);
            if (result == AttemptResult.SUCCESS) {
                callNext();
            } else if (wait == Protection.Call.NO) {
                end(Outcome.FAILURE);
            } else {
                graph.time.after(wait, () -> attempt(service, call));
            }
        });
    }

    private void end(Outcome outcome) {
        admitted.end(outcome);
        message.answer(outcome == Outcome.SUCCESS ? AttemptResult.SUCCESS : AttemptResult.FAILURE);
        replica.releaseThread();
    }
}
