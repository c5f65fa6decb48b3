package io.sentinel.benchmarks.overload.graph;

import static io.sentinel.benchmarks.overload.graph.VirtualTime.SECOND;

import io.sentinel.benchmarks.overload.graph.Replica.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The cases and their targets. Each runs calmly for ten seconds before its trouble begins. */
final class Cases {

    private static final int ONSET = 10;

    /** Requests a second for each replica, at which the tightest services are full. */
    private static final double CAPACITY = 200;

    /** Calls a second that one replica of a service with two workers can serve. */
    private static final double TWO_WORKERS = 2 * Service.CALLS_PER_WORKER;

    /** How busy the replicas that are left may be, where a case takes some away. */
    private static final double BEARABLE = 0.7;

    /** Workers for a service that is not to be the bottleneck. */
    private static final int PLENTY = 40;

    private Cases() {}

    static List<Case> all(int healthySeconds) {
        List<Case> cases = new ArrayList<>(List.of(
                new Case("healthy", "Healthy at 0.8x", trial -> healthy(trial, healthySeconds)),
                badReplica("dead", "A replica is dead", replica -> replica.reach = Reach.REFUSES_CONNECTIONS),
                badReplica("silent", "A replica never answers", replica -> replica.reach = Reach.SILENT),
                badReplica("failing", "A replica fails half its calls", replica -> replica.failureRate = 0.5),
                badReplica("slow", "A replica is 10 times slower", replica -> replica.slowdown = 10),
                new Case("flaky", "Every replica fails 3%", Cases::flaky),
                new Case("dependency", "A dependency is 20 times slower", Cases::slowDependency),
                new Case("storm", "Three attempts at three hops", Cases::retryStorm),
                new Case("outage", "After a 10 s outage at 0.93x", Cases::outage)));
        for (int load : new int[] {2, 10}) {
            for (int calls : new int[] {1, 2, 4}) {
                String title = load + "x, " + calls + (calls == 1 ? " call" : " calls") + " to the bottleneck";
                cases.add(new Case("overload-" + load + "-" + calls, title, trial -> overload(trial, load, calls)));
            }
        }
        cases.add(new Case("restart", "A rolling restart", Cases::rollingRestart));
        cases.add(new Case("together", "Four troubles together", Cases::together));
        return cases;
    }

    private static Graph usual(Trial trial, int seconds, double load) {
        Graph graph = new Graph(trial, seconds, Service.LEDGER, Service::usualWorkers);
        graph.load(load * CAPACITY * trial.replicas(), Route.USUAL);
        return graph;
    }

    private static List<Figure> healthy(Trial trial, int seconds) {
        Tally tally = usual(trial, seconds, 0.8).run();
        return List.of(
                Figure.atLeast("answered", tally.success(0, seconds), 0.999),
                Figure.none("ejections", tally.ejections),
                Figure.atMost("extra attempts", Math.max(0, (double) tally.attempts / (double) tally.calls - 1), 0.01));
    }

    /** Only the requests that need the stock are counted. */
    private static Case badReplica(String key, String title, Consumer<Replica> fault) {
        return new Case(key, title, trial -> {
            int end = ONSET + 30;
            Graph graph = usual(trial, end, BEARABLE * (trial.replicas() - 1) / trial.replicas());
            graph.time.atSecond(
                    ONSET, () -> fault.accept(graph.discover(Service.STOCK).get(0)));
            Tally tally = graph.run();
            return List.of(
                    Figure.atLeast("writes", tally.success(ONSET + 2, end, Route.CHECKOUT), 0.99),
                    Figure.atLeast("reads", tally.success(ONSET + 2, end, Route.BROWSE), 0.995),
                    Figure.none("writes run twice", tally.repeatedWrites));
        });
    }

    /** The gateway is spared, as nothing stands in front of it that could retry. */
    private static List<Figure> flaky(Trial trial) {
        int end = ONSET + 30;
        Graph graph = usual(trial, end, BEARABLE);
        graph.time.atSecond(
                ONSET,
                () -> behindGateway()
                        .forEach(service -> graph.discover(service).forEach(replica -> replica.failureRate = 0.03)));
        Tally tally = graph.run();
        return List.of(
                Figure.atLeast("reads", tally.success(ONSET, end, Route.BROWSE, Route.FIND, Route.PROFILE), 0.995),
                Figure.none("writes run twice", tally.repeatedWrites));
    }

    private static List<Figure> slowDependency(Trial trial) {
        int healed = ONSET + 60;
        Graph graph = usual(trial, healed + 8, BEARABLE);
        graph.time.atSecond(ONSET, () -> graph.discover(Service.INDEX).forEach(replica -> replica.slowdown = 20));
        graph.time.atSecond(healed, () -> graph.discover(Service.INDEX).forEach(replica -> replica.slowdown = 1));
        Tally tally = graph.run();
        return List.of(
                Figure.atLeast("its requests 3 s after", tally.success(healed + 3, healed + 8, Route.FIND), 0.99),
                Figure.atLeast(
                        "the others", tally.success(ONSET, healed, Route.BROWSE, Route.PROFILE, Route.CHECKOUT), 0.99));
    }

    private static List<Figure> retryStorm(Trial trial) {
        int end = ONSET + 30;
        Graph graph = new Graph(trial, end, Service.LEDGER, service -> PLENTY);
        graph.frameworkAttempts = 3;
        graph.load(BEARABLE * TWO_WORKERS * trial.replicas(), List.of(Route.BROWSE));
        graph.time.atSecond(ONSET, () -> graph.discover(Service.LEDGER).forEach(replica -> replica.failureRate = 1));
        Tally tally = graph.run();
        double attempts = (double) tally.watchedArrivals(ONSET, end) / (double) tally.sent(ONSET, end);
        return List.of(new Figure("attempts at the leaf", attempts, -Double.MAX_VALUE, 1.15, Figure.Unit.RATIO));
    }

    /** With three replicas, that is 280 requests a second on a capacity of 300. */
    private static List<Figure> outage(Trial trial) {
        int over = ONSET + 10;
        Graph graph = withBottlenecks(trial, over + 15, Service.LEDGER);
        graph.clientsRetryOnce = true;
        graph.load(280.0 / 300 * TWO_WORKERS * trial.replicas(), List.of(Route.BROWSE));
        graph.time.atSecond(
                ONSET, () -> graph.discover(Service.LEDGER).forEach(replica -> replica.stalledUntil = over * SECOND));
        Tally tally = graph.run();
        return List.of(Figure.atLeast(
                "goodput 5 s after", tally.success(over + 5, over + 15) / tally.success(0, ONSET - 2), 0.95));
    }

    /** The load jumps from 0.7x, and the figures start 5 s later. */
    private static List<Figure> overload(Trial trial, int load, int calls) {
        int from = ONSET + 5;
        int end = from + 20;
        double capacity = TWO_WORKERS * trial.replicas() / calls;
        List<Route> route = List.of(Route.prices(calls));
        Graph graph = withBottlenecks(trial, end, Service.PRICING);
        graph.load(BEARABLE * capacity, route);
        graph.time.atSecond(ONSET, () -> graph.load((load - BEARABLE) * capacity, route));
        Tally tally = graph.run();
        return List.of(
                Figure.atLeast("goodput", (double) tally.answered(from, end) / (capacity * (end - from)), 0.9),
                Figure.atMost("wasted", tally.wasted(from, end), 0.1));
    }

    /**
     * Every service behind the gateway replaces a quarter of its replicas at a time. An old one finishes what it has
     * accepted, and for 30 s discovery lists it and not the new one.
     */
    private static List<Figure> rollingRestart(Trial trial) {
        int batch = Math.max(1, trial.replicas() / 4);
        int pause = 35;
        int end = ONSET + pause * ((trial.replicas() + batch - 1) / batch);
        Graph graph = usual(trial, end, BEARABLE * (trial.replicas() - batch) / trial.replicas());
        for (Service service : behindGateway()) {
            List<Replica> listed = graph.discover(service);
            for (int i = 0; i < trial.replicas(); i++) {
                int index = i;
                int stop = ONSET + i / batch * pause;
                graph.time.atSecond(stop, () -> listed.get(index).reach = Reach.REFUSES_CONNECTIONS);
                graph.time.atSecond(stop + 30, () -> listed.set(index, graph.start(service)));
            }
        }
        Tally tally = graph.run();
        return List.of(
                Figure.atLeast("answered", tally.success(ONSET, end), 1),
                Figure.none("failed", tally.sent(ONSET, end) - tally.answered(ONSET, end)));
    }

    /**
     * A replica of the stock is 10 times slower, the index is 20 times slower, clients retry, and one tenant sends
     * three times what the stock can serve. The best goodput counts what the slow replicas can still do.
     */
    private static List<Figure> together(Trial trial) {
        int from = ONSET + 5;
        int end = from + 20;
        int replicas = trial.replicas();
        Graph graph = withBottlenecks(trial, end, Service.STOCK, Service.INDEX);
        graph.clientsRetryOnce = true;
        graph.load(BEARABLE * CAPACITY * (replicas - 1), Route.USUAL);
        graph.time.atSecond(ONSET, () -> {
            graph.discover(Service.STOCK).get(0).slowdown = 10;
            graph.discover(Service.INDEX).forEach(replica -> replica.slowdown = 20);
            graph.flood(3 * TWO_WORKERS * replicas, Route.BROWSE);
        });
        Tally tally = graph.run();
        double best = (double) tally.sent(from, end, Route.PROFILE)
                + (end - from) * TWO_WORKERS * (replicas - 1 + 1 / 10.0 + replicas / 20.0);
        return List.of(
                Figure.atLeast("goodput", (double) tally.answered(from, end) / best, 0.85),
                Figure.atLeast("the other tenants' writes", tally.success(from, end, Route.CHECKOUT), 0));
    }

    /** The first of them is watched. */
    private static Graph withBottlenecks(Trial trial, int seconds, Service... tight) {
        return new Graph(trial, seconds, tight[0], service -> List.of(tight).contains(service) ? 2 : PLENTY);
    }

    private static List<Service> behindGateway() {
        return List.of(Service.values()).subList(1, Service.values().length);
    }
}
