package io.sentinel.benchmarks.overload;

/** One request of an {@link Incident}, and what became of it. Times are in seconds. */
final class Exchange {

    /** What a request does with its time. */
    enum Use {
        /** It holds a server thread, and waits for something that has room for all. */
        THREAD,
        /** It holds a server thread, and needs one of the pool's connections. */
        POOL,
        /** It stays open without a thread. */
        ASYNC
    }

    final String route;
    final String tenant;
    final Use use;
    final double sent;
    final double work;

    volatile boolean refused;
    volatile double answered = Double.POSITIVE_INFINITY;

    Exchange(String route, String tenant, Use use, double sent, double work) {
        this.route = route;
        this.tenant = tenant;
        this.use = use;
        this.sent = sent;
        this.work = work;
    }

    /** Whether it waited for no longer than the deadline, on top of its own work. */
    boolean isInTime() {
        return answered - sent - work <= Scenario.DEADLINE;
    }
}
