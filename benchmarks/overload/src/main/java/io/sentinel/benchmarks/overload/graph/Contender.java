package io.sentinel.benchmarks.overload.graph;

import java.util.List;
import java.util.function.Function;

/** One way to protect every replica. */
record Contender(String name, Function<Replica, Protection> protect) {

    static final Contender AUTOPILOT = new Contender("Sentinel autopilot", Autopilot::new);
    static final Contender NONE = new Contender("No protection", replica -> new RoundRobin(replica, Peer.NONE));

    /** Alibaba Sentinel has no rule until someone writes one. */
    static final Contender ALIBABA = alibaba("Alibaba Sentinel", new Tuning(0, 0, false, false));

    static final Contender RESILIENCE4J =
            new Contender("Resilience4j", replica -> new RoundRobin(replica, Resilience4j.defaults(replica)));

    /** Each contender as a list of settings. All are tried in each case, and the best for that case is reported. */
    static List<List<Contender>> all() {
        return List.of(
                List.of(NONE),
                List.of(ALIBABA),
                Tuning.ALL.stream()
                        .map(tuning -> alibaba("Alibaba Sentinel, tuned", tuning))
                        .toList(),
                List.of(RESILIENCE4J),
                Tuning.ALL.stream()
                        .map(tuning -> new Contender(
                                "Resilience4j, tuned",
                                replica -> new RoundRobin(replica, Resilience4j.tuned(replica, tuning))))
                        .toList(),
                List.of(AUTOPILOT));
    }

    private static Contender alibaba(String name, Tuning tuning) {
        return new Contender(name, replica -> new RoundRobin(replica, new Alibaba(replica, tuning)));
    }
}
