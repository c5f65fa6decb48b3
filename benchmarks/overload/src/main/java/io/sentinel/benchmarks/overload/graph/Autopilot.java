package io.sentinel.benchmarks.overload.graph;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.rule.GatewayParamFlowItem.Part;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.SystemMonitor;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The real engine with autopilot on, a deadline and a secret, driven as the adapters drive it. */
final class Autopilot implements Protection {

    private static final OutboundSettings SETTINGS = OutboundSettings.builder()
            .all(true)
            .deadline(Duration.ofNanos(Graph.DEADLINE_NANOS))
            .secret("only for this simulation")
            .build();

    /** The machine that runs the simulation must have no say in it. */
    private static final SystemMonitor NO_MACHINE = new SystemMonitor() {
        @Override
        public double cpuUsage() {
            return -1;
        }

        @Override
        public double loadAverage() {
            return -1;
        }
    };

    private final Replica replica;
    private final Sentinel engine;

    Autopilot(Replica replica) {
        this.replica = replica;
        this.engine = Sentinel.builder()
                .appName(replica.address + "/" + replica.graph.seed)
                .timeSource(replica.graph.time)
                .systemMonitor(NO_MACHINE)
                .extensionsFrom(null)
                .adaptive(true)
                .outbound(SETTINGS)
                .build();
        engine.adaptiveLimits().watch(replica);
    }

    @Override
    public @Nullable Admitted admit(Message message) {
        Request request = message.request;
        boolean edge = replica.service == Service.GATEWAY;
        String resource = edge ? request.route.path() : replica.service.resource;
        AsyncEntry entry;
        try {
            entry = engine.asyncEntry(EntryRequest.of(resource)
                    .type(EntryType.IN)
                    .context(Context.of("web", resource, edge ? request.tenant : null))
                    .parts((part, name) -> part == Part.HEADER ? message.headers.get(name) : null));
        } catch (BlockException refusal) {
            engine.outbound().replyToRefusal(refusal, (name, value) -> message.retryHeader = value);
            return null;
        }
        Context context = entry.getAsyncContext();
        return new Admitted() {
            @Override
            public Call call(Service service) {
                return new Attempts(
                        engine.outbound().call(service.id, service.resource, context, !request.route.write()));
            }

            @Override
            public void end(Outcome outcome) {
                entry.end(outcome);
                if (outcome != Outcome.SUCCESS) {
                    engine.outbound().reply(context, (name, value) -> message.retryHeader = value);
                }
            }
        };
    }

    @Override
    public void close() {
        engine.outbound().status().services().forEach(service -> replica.graph.tally.ejections += service.ejections());
        engine.close();
    }

    private final class Attempts implements Call {
        private final RemoteCall call;
        private @Nullable Attempt attempt;
        private int attempts;

        Attempts(RemoteCall call) {
            this.call = call;
        }

        @Override
        public Replica choose(List<Replica> replicas) {
            return call.choose(replicas, each -> each.address);
        }

        @Override
        public long begin(Replica chosen, Message message) {
            try {
                attempt = call.begin(chosen.address);
            } catch (BlockException refused) {
                return NO;
            }
            attempts++;
            attempt.propagate(message.headers::put);
            return Math.min(Graph.DEADLINE_NANOS, attempt.timeoutNanos());
        }

        @Override
        public long end(AttemptResult result, Message message) {
            Objects.requireNonNull(attempt).end(result, message.retryHeader);
            int frameworkAttempts = replica.graph.frameworkAttempts;
            if (frameworkAttempts == 1 || result == AttemptResult.SUCCESS) {
                return call.retryDelayNanos();
            }
            if (attempts == frameworkAttempts) {
                call.giveUp();
                return NO;
            }
            return call.allowRetry() ? 0 : NO;
        }
    }
}
