package io.sentinel.benchmarks.overload.graph;

import static io.sentinel.benchmarks.overload.graph.VirtualTime.SECOND;

import io.sentinel.outbound.AttemptResult;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;

/** One run: the replicas of each service, what discovery says about them, and the clients. */
final class Graph {

    /** How long a client waits, and the time-out that every service has configured for its own calls. */
    static final long DEADLINE_NANOS = SECOND;

    /** After the last request is sent, this is enough for its answer and a retry. */
    static final int DRAIN_SECONDS = 3;

    private static final int TENANTS = 20;

    final VirtualTime time = new VirtualTime();
    final Tally tally;
    final long seed;

    // What a case can change before it runs.
    boolean clientsRetryOnce;
    int frameworkAttempts = 1;

    private final int seconds;
    private final Contender contender;
    private final ToIntFunction<Service> workers;
    private final SplittableRandom random;
    private final Map<Service, List<Replica>> listed = new EnumMap<>(Service.class);
    private final List<Replica> started = new ArrayList<>();

    Graph(Trial trial, int seconds, Service watched, ToIntFunction<Service> workers) {
        this.seconds = seconds;
        this.seed = trial.seed();
        this.contender = trial.contender();
        this.workers = workers;
        this.random = new SplittableRandom(seed);
        this.tally = new Tally(seconds, watched);
        for (Service service : Service.values()) {
            List<Replica> replicas = new ArrayList<>();
            while (replicas.size() < trial.replicas()) {
                replicas.add(start(service));
            }
            listed.put(service, replicas);
        }
    }

    /** A new replica, which discovery does not list yet. */
    Replica start(Service service) {
        Replica replica =
                new Replica(this, service, service.id + ":" + started.size(), workers.applyAsInt(service), contender);
        started.add(replica);
        return replica;
    }

    /** What discovery lists. A case may change it. */
    List<Replica> discover(Service service) {
        return listed.getOrDefault(service, List.of());
    }

    /** Sends requests at random times, evenly over the routes and over 20 tenants, for the whole run. */
    void load(double perSecond, List<Route> routes) {
        load(perSecond, routes, 0, TENANTS, random.split());
    }

    /** Adds the requests of one further tenant. */
    void flood(double perSecond, Route route) {
        load(perSecond, List.of(route), TENANTS, TENANTS + 1, random.split());
    }

    private void load(double perSecond, List<Route> routes, int firstTenant, int endTenant, SplittableRandom dice) {
        time.after((long) (dice.nextExponential() / perSecond * SECOND), () -> {
            if (time.second() < seconds) {
                Route route = routes.get(dice.nextInt(routes.size()));
                Request request = new Request(route, "tenant-" + dice.nextInt(firstTenant, endTenant), time.second());
                tally.sent(request);
                send(request, clientsRetryOnce && !route.write());
                load(perSecond, routes, firstTenant, endTenant, dice);
            }
        });
    }

    /** A client knows nothing of our headers, and retries at once. */
    private void send(Request request, boolean mayRetry) {
        List<Replica> gateways = discover(Service.GATEWAY);
        new Message(request, time).send(gateways.get(random.nextInt(gateways.size())), DEADLINE_NANOS, result -> {
            if (result == AttemptResult.SUCCESS) {
                tally.answered(request);
            } else if (mayRetry) {
                send(request, false);
            }
        });
    }

    Tally run() {
        time.runTo((seconds + DRAIN_SECONDS) * SECOND);
        started.forEach(replica -> replica.protection.close());
        return tally;
    }

    /** The sum of two exponential times, whose 99th percentile is 3.3 times its mean. */
    double workNanos() {
        return (random.nextExponential() + random.nextExponential()) / 2 * SECOND / Service.CALLS_PER_WORKER;
    }

    boolean happens(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }
}
