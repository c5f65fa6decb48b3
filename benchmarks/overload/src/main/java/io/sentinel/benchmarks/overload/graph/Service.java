package io.sentinel.benchmarks.overload.graph;

import java.util.Locale;

/** The services of the shop. Each does 20 ms of work on one of its workers, so a worker serves 50 calls a second. */
enum Service {
    GATEWAY,
    CATALOG,
    SEARCH,
    ORDERS,
    ACCOUNT,
    STOCK,
    PRICING,
    INDEX,
    PAYMENTS,
    LEDGER;

    static final double CALLS_PER_WORKER = 50;

    final String id = name().toLowerCase(Locale.ROOT);
    final String resource = "/" + id;

    /** With these, the gateway, the stock and the ledger are all full at 200 requests a second for each replica. */
    int usualWorkers() {
        return this == GATEWAY ? 4 : 2;
    }
}
