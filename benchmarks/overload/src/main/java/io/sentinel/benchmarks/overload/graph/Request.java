package io.sentinel.benchmarks.overload.graph;

/** One user's request, over all its calls and its client's retries. */
final class Request {

    final Route route;
    final String tenant;

    /** When it was first sent, which is the second that it counts for. */
    final int second;

    /** The services that have run it, as bits. */
    int ranAt;

    /** The work that the watched service has done for it, in calls. */
    int watchedWork;

    Request(Route route, String tenant, int second) {
        this.route = route;
        this.tenant = tenant;
        this.second = second;
    }
}
