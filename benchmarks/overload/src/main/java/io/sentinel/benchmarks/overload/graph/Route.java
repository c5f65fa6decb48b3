package io.sentinel.benchmarks.overload.graph;

import static io.sentinel.benchmarks.overload.graph.Service.ACCOUNT;
import static io.sentinel.benchmarks.overload.graph.Service.CATALOG;
import static io.sentinel.benchmarks.overload.graph.Service.GATEWAY;
import static io.sentinel.benchmarks.overload.graph.Service.INDEX;
import static io.sentinel.benchmarks.overload.graph.Service.LEDGER;
import static io.sentinel.benchmarks.overload.graph.Service.ORDERS;
import static io.sentinel.benchmarks.overload.graph.Service.PAYMENTS;
import static io.sentinel.benchmarks.overload.graph.Service.PRICING;
import static io.sentinel.benchmarks.overload.graph.Service.SEARCH;
import static io.sentinel.benchmarks.overload.graph.Service.STOCK;

import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * A kind of request, and the services that each service calls for it, one after the other.
 *
 * @param path its name at the gateway
 * @param write whether running one of its calls twice would do harm
 */
record Route(String path, boolean write, Map<Service, List<Service>> calls) {

    static final Route BROWSE = new Route(
            "/browse",
            false,
            Map.of(GATEWAY, List.of(CATALOG), CATALOG, List.of(STOCK, PRICING), STOCK, List.of(LEDGER)));
    static final Route FIND = new Route("/find", false, Map.of(GATEWAY, List.of(SEARCH), SEARCH, List.of(INDEX)));
    static final Route PROFILE = new Route("/profile", false, Map.of(GATEWAY, List.of(ACCOUNT)));
    static final Route CHECKOUT = new Route(
            "/checkout",
            true,
            Map.of(GATEWAY, List.of(ORDERS), ORDERS, List.of(STOCK, PAYMENTS), STOCK, List.of(LEDGER)));

    static final List<Route> USUAL = List.of(BROWSE, FIND, PROFILE, CHECKOUT);

    /** A page that needs so many prices. */
    static Route prices(int count) {
        return new Route(
                "/prices", false, Map.of(GATEWAY, List.of(CATALOG), CATALOG, Collections.nCopies(count, PRICING)));
    }

    List<Service> callsOf(Service service) {
        return calls.getOrDefault(service, List.of());
    }
}
