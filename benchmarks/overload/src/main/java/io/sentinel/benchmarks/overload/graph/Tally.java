package io.sentinel.benchmarks.overload.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** What happened in one run, by the second in which each request was first sent. Ranges of seconds leave out their end. */
@SuppressWarnings("EnumOrdinal") // A request notes the services that ran it as bits.
final class Tally {

    long calls;
    long attempts;
    long ejections;
    long repeatedWrites;

    private final int seconds;
    private final Service watched;
    private final IdentityHashMap<Route, long[]> sent = new IdentityHashMap<>();
    private final IdentityHashMap<Route, long[]> answered = new IdentityHashMap<>();
    private final long[] watchedArrivals;
    private final long[] watchedWork;
    private final long[] usefulWork;

    /** The arrivals and the work of the {@code watched} service are counted too. */
    Tally(int seconds, Service watched) {
        this.seconds = seconds + Graph.DRAIN_SECONDS + 1;
        this.watched = watched;
        this.watchedArrivals = new long[this.seconds];
        this.watchedWork = new long[this.seconds];
        this.usefulWork = new long[this.seconds];
    }

    void sent(Request request) {
        sent.computeIfAbsent(request.route, route -> new long[seconds])[request.second]++;
    }

    void answered(Request request) {
        answered.computeIfAbsent(request.route, route -> new long[seconds])[request.second]++;
        usefulWork[request.second] += request.watchedWork;
    }

    void arrived(Service service, int second) {
        watchedArrivals[second] += service == watched ? 1 : 0;
    }

    void ran(Request request, Service service) {
        int bit = 1 << service.ordinal();
        repeatedWrites += request.route.write() && (request.ranAt & bit) != 0 ? 1 : 0;
        request.ranAt |= bit;
    }

    void worked(Request request, Service service) {
        if (service == watched) {
            request.watchedWork++;
            watchedWork[request.second]++;
        }
    }

    /** With no route, all of them. */
    long sent(int from, int to, Route... routes) {
        return sum(sent, from, to, routes);
    }

    long answered(int from, int to, Route... routes) {
        return sum(answered, from, to, routes);
    }

    double success(int from, int to, Route... routes) {
        return (double) answered(from, to, routes) / sent(from, to, routes);
    }

    long watchedArrivals(int from, int to) {
        return sum(watchedArrivals, from, to);
    }

    /** The share of the watched service's work that went to requests which were not answered in time. */
    double wasted(int from, int to) {
        return 1 - (double) sum(usefulWork, from, to) / Math.max(1, sum(watchedWork, from, to));
    }

    private long sum(Map<Route, long[]> counts, int from, int to, Route... routes) {
        List<Route> wanted = routes.length == 0 ? new ArrayList<>(sent.keySet()) : List.of(routes);
        return wanted.stream()
                .mapToLong(route -> counts.containsKey(route) ? sum(counts.get(route), from, to) : 0)
                .sum();
    }

    private static long sum(long[] counts, int from, int to) {
        return Arrays.stream(counts, from, to).sum();
    }
}
