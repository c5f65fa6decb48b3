package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.metric.AdaptiveStatus.State;
import io.sentinel.rule.CallerAttribute;
import io.sentinel.rule.GatewayParamFlowItem.Part;
import io.sentinel.spi.Call;
import io.sentinel.spi.Priority;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who is shed from a service that serves 400 calls a second, and what the log says of it. */
@Timeout(60)
class FairSheddingTest extends EngineTest {

    private static final long KEY_MEMORY = 1 << 20;

    private Workers service;

    @BeforeEach
    void protectSixteenWorkers() {
        rebuild(settings -> settings.adaptive(true).keyMemoryBytes(KEY_MEMORY));
        service = new Workers(engine, time, 16);
        service.offer(200, 3, inbound("r"));
    }

    private static EntryRequest of(String origin) {
        return from(origin, "r").type(EntryType.IN);
    }

    private static EntryRequest with(Map<Part, String> parts) {
        return inbound("r").parts((part, name) -> parts.get(part));
    }

    /** Sends the calls of one turn over and over, and returns how many were admitted at each place in the turn. */
    private int[] offer(int perSecond, int seconds, int turn, IntFunction<EntryRequest> requests) {
        int[] admitted = new int[turn];
        for (int i = 0; i < perSecond * seconds; i++) {
            admitted[i % turn] += service.send(requests.apply(i)) ? 1 : 0;
            service.pass(1_000_000_000L / perSecond);
        }
        return admitted;
    }

    @Test
    void aSmallTenantKeepsItsCallsAndTwoLargeOnesShareTheRestEqually() {
        // They ask for 50, 500 and 1,500 calls a second. A stride of 17 spreads each over the turn.
        IntFunction<String> tenants = i -> i * 17 % 41 < 1 ? "small" : i * 17 % 41 < 11 ? "large" : "huge";
        offer(2050, 3, 41, i -> of(tenants.apply(i)));
        int[] admitted = offer(2050, 10, 41, i -> of(tenants.apply(i)));

        Map<String, Integer> byTenant = new HashMap<>();
        for (int i = 0; i < admitted.length; i++) {
            byTenant.merge(tenants.apply(i), admitted[i], Integer::sum);
        }
        assertThat(byTenant.get("small")).isEqualTo(500);
        assertThat(byTenant.get("large")).isBetween(1400, 2100);
        assertThat(byTenant.get("huge")).isBetween(1400, 2100);
    }

    @Test
    void priorityComesBeforeFairness() {
        IntFunction<EntryRequest> requests =
                i -> i % 10 == 0 ? of("large").priority(Priority.CRITICAL) : of("tenant-" + i % 1000);
        offer(2000, 3, 10, requests);

        assertThat(offer(2000, 5, 10, requests)[0]).isEqualTo(1000);
    }

    @Test
    void aMillionTenantsStayWithinTheKeyMemory() {
        int[] admitted = offer(20_000, 50, 1, i -> with(Map.of(Part.CLIENT_IP, "tenant-" + i)));

        assertThat(engine.services().keyMemory().usedBytes()).isBetween(KEY_MEMORY / 4, KEY_MEMORY);
        assertThat(service.backlog()).isLessThan(48);
        assertThat(admitted[0]).isGreaterThan(19_000);
    }

    @Test
    void theTenantIsTheConfiguredOneElseTheOriginElseTheAddress() {
        engine.adaptiveLimits()
                .setTenant(CallerAttribute.parse("header:X-Tenant").orElseThrow());
        Map<Part, String> both = Map.of(Part.HEADER, "acme", Part.CLIENT_IP, "192.0.2.1");
        Map<Part, String> address = Map.of(Part.CLIENT_IP, "192.0.2.1");
        Context shop = Context.of("web", "shop");

        assertThat(List.of(with(both).context(shop), with(address).context(shop), with(address), inbound("r")))
                .map(request -> engine.adaptiveLimits().tenantOf((Call) engine.asyncEntry(request)))
                .containsExactly("acme", "shop", "192.0.2.1", "");
    }

    @Test
    void theStartAndTheEndAreLoggedOnceEach() {
        try (LogCapture log = new LogCapture()) {
            service.offer(2000, 5, of("crawler\nFORGED"));
            service.offer(100, 10, of("shop"));

            assertThat(engine.adaptiveLimits().inbound().orElseThrow().state()).isEqualTo(State.OPEN);
            assertThat(log.messages()).hasSize(2);
            assertThat(log.messages().get(0))
                    .matches(
                            "Sentinel has started to shed normal calls to r \\(mostly from the origin crawler_FORGED\\),"
                                    + " because calls queue for something inside or behind this service, such as a pool or the CPU.");
            assertThat(log.messages().get(1))
                    .matches(
                            "Sentinel has stopped shedding after \\d.\\d s, in which it refused \\d{4} normal calls to r .*");
        }
    }

    @Test
    void noTenantIsBlamedForAFewRefusals() {
        try (LogCapture log = new LogCapture()) {
            for (int i = 0, refused = 0; refused < 5; i++) {
                refused += service.send(of("tenant-" + i)) ? 0 : 1;
                service.pass(500_000);
            }
            service.pass(2_000_000_000L);
            service.offer(100, 10, of("shop"));

            assertThat(log.messages()).hasSize(2).noneMatch(message -> message.contains("mostly"));
        }
    }

    @Test
    void refusalsThatOnlyTestSlowerCallsAreLoggedToo() {
        try (LogCapture log = new LogCapture()) {
            // Calls creep from 40 up to 400 ms, however many there are.
            Queue<Entry> open = new ArrayDeque<>();
            int refused = 0;
            for (int i = 0; i < 4000; i++) {
                int millis = Math.min(400, 40 + i / 2);
                while (!open.isEmpty()
                        && time.currentTimeMillis() - open.element().getCreateTimestamp() >= millis) {
                    open.remove().exit();
                }
                try {
                    open.add(engine.asyncEntry(inbound("r")));
                } catch (BlockException refusal) {
                    refused++;
                }
                service.pass(10_000_000);
            }

            assertThat(log.messages()).hasSize(2);
            assertThat(log.messages().get(1))
                    .endsWith("it refused " + refused
                            + " normal calls to r; the cause was that calls have become slower and pile up.");
        }
    }

    @Test
    void aTenantThatMayBeASecretIsNotLogged() {
        engine.adaptiveLimits()
                .setTenant(CallerAttribute.parse("header:X-Api-Key").orElseThrow());
        try (LogCapture log = new LogCapture()) {
            service.offer(2000, 2, with(Map.of(Part.HEADER, "s3cret")));

            assertThat(log.messages())
                    .singleElement()
                    .asString()
                    .contains("mostly from one tenant")
                    .doesNotContain("s3cret");
        }
    }
}
