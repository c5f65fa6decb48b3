package io.sentinel.dashboard.alibaba;

import io.sentinel.dashboard.fleet.Fleet;
import io.sentinel.dashboard.fleet.InstanceState;
import io.sentinel.dashboard.fleet.Member;
import io.sentinel.dashboard.fleet.Registry;
import io.sentinel.dashboard.metrics.MetricWriter;
import io.sentinel.dashboard.rules.RuleStore;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.Position;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Visits the clients whose latest heartbeat came to this dashboard, until they fall silent. */
@Component
class Visits implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog(Visits.class);
    private static final int THREADS = 16;

    private final String self = UUID.randomUUID().toString();
    private final Client.Stores stores;
    private final Clock clock;
    private final Map<Member, Client> clients = new ConcurrentHashMap<>();
    private final Set<Member> underWay = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads =
            Executors.newFixedThreadPool(THREADS, new CustomizableThreadFactory("alibaba-visit-"));

    Visits(Registry registry, Fleet fleet, RuleStore rules, MetricWriter metrics, Clock clock) {
        this.stores = new Client.Stores(registry, fleet, rules, metrics);
        this.clock = clock;
    }

    void heartbeat(String app, InstanceState state) {
        Registry registry = stores.registry();
        CommandPort port = new CommandPort(state.address(), state.commandPort());
        Optional<InstanceState> before = registry.find(app, port.authority()).flatMap(registry::state);
        if (before.filter(known -> !known.alibaba()).isPresent() && isHealthy(app, port.authority())) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "An instance that reports by itself has this id");
        }
        Applied applied = before.map(InstanceState::applied).orElse(Applied.NOTHING);
        Member member = registry.seen(app, port.authority(), state.with(applied));
        registry.claim(member, self);
        clients.computeIfAbsent(member, key -> new Client(app, member, port, applied, stores));
    }

    private boolean isHealthy(String app, String id) {
        return stores.fleet().app(app).stream()
                .flatMap(found -> found.instances().stream())
                .anyMatch(each -> each.id().equals(id) && each.healthy());
    }

    @Scheduled(fixedDelay = 250)
    void visitAll() {
        if (clients.isEmpty()) {
            return;
        }
        Set<Member> known = Set.copyOf(clients.keySet());
        Map<Member, InstanceState> ours = stores.registry().claimedBy(self);
        known.stream().filter(member -> !ours.containsKey(member)).forEach(clients::remove);
        Map<String, Position> positions = new HashMap<>();
        ours.forEach((member, state) -> {
            Client client = clients.get(member);
            if (client != null) {
                Position latest = positions.computeIfAbsent(client.app(), stores.rules()::position);
                if (underWay.add(member)) {
                    threads.execute(() -> visit(member, client, state, latest));
                }
            }
        });
    }

    private void visit(Member member, Client client, InstanceState state, Position latest) {
        try {
            client.visit(latest, ClientAbilities.of(state.version()), clock.instant());
            if (!client.applied().equals(state.applied())) {
                stores.registry().update(member, state.with(client.applied()));
            }
        } catch (RuntimeException e) {
            LOG.warn("Could not visit an instance of " + client.app() + ": " + e);
        } finally {
            underWay.remove(member);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
