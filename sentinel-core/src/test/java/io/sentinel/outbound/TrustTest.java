package io.sentinel.outbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.spi.Call;
import io.sentinel.spi.Priority;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TrustTest extends OutboundTest {

    @BeforeEach
    void shareASecret() {
        configure(settings ->
                settings.secret(SECRET + "\n").deadline(Duration.ofSeconds(1)).user("header:user"));
    }

    private AsyncEntry atTheEdge(Priority priority, String tenant, String user) {
        return engine.asyncEntry(inbound("/edge")
                .priority(priority)
                .context(Context.of("web", tenant))
                .parts((part, name) -> name.equalsIgnoreCase("user") ? user : null));
    }

    private Map<String, String> critical() {
        return headersOf(read(atTheEdge(Priority.CRITICAL, "key-é\r\n;1234", "ann")));
    }

    @Test
    void priorityTenantAndUserTravelOverEveryHop() {
        AsyncEntry edge = atTheEdge(Priority.CRITICAL, "key-é\r\n;1234", "ann");
        Map<String, String> sent = headersOf(read(edge));
        configure(settings -> settings.secret(SECRET));
        AsyncEntry middle = arrive(sent);
        Call leaf = (Call) arrive(headersOf(read(middle)));

        assertThat(leaf.priority()).isEqualTo(Priority.CRITICAL);
        assertThat(leaf.userRank()).isEqualTo(((Call) edge).userRank());
        assertThat(leaf.upstreamTenant()).isNotNull().isEqualTo(((Call) middle).upstreamTenant());
        assertThat(sent.get("sentinel-caller")).matches("[\\w;-]+").doesNotContain("key-", SECRET);
    }

    @Test
    void aTrustedCallerMayGiveMoreTime() {
        Map<String, String> sent = critical();
        sent.put("sentinel-timeout", "5000");

        assertThat(engine.outbound().remainingNanos(arrive(sent).getAsyncContext()))
                .hasValue(5000 * MILLISECOND);
    }

    @Test
    void anOutsideClientGainsNothing() {
        String normal = headersOf(read(atTheEdge(Priority.NORMAL, "t", "ann"))).get("sentinel-caller");
        String stale = critical().get("sentinel-caller");
        advance(11 * 60_000);
        configure(settings -> settings.secret("another system's secret"));
        String foreign = critical().get("sentinel-caller");
        shareASecret();

        for (String header : List.of(
                "critical",
                "critical;0;t;0;",
                ";",
                "",
                "critical;" + "9".repeat(9000),
                normal.replace("normal", "critical"),
                stale,
                foreign)) {
            AsyncEntry entry = arrive(Map.of("sentinel-caller", header, "sentinel-timeout", "5000"));

            assertThat(((Call) entry).priority()).isEqualTo(Priority.NORMAL);
            assertThat(((Call) entry).upstreamTenant()).isNull();
            assertThat(engine.outbound().remainingNanos(entry.getAsyncContext()))
                    .hasValue(1000 * MILLISECOND);
        }
    }

    @Test
    void servicesWithoutADeadlineDoNotVouchForThatOfAnOutsideClient() {
        configure(settings -> settings.secret(SECRET));
        Map<String, String> fromEdge = headersOf(read(arrive(Map.of("sentinel-timeout", "5000"))));
        Map<String, String> fromMiddle = headersOf(read(arrive(fromEdge)));
        shareASecret();

        for (Map<String, String> sent : List.of(fromEdge, fromMiddle)) {
            assertThat(sent).containsEntry("sentinel-timeout", "5000");
            assertThat(engine.outbound().remainingNanos(arrive(sent).getAsyncContext()))
                    .hasValue(1000 * MILLISECOND);
        }
    }

    @Test
    void withoutASecretOnlyALowerPriorityIsBelieved() {
        configure(settings -> settings);
        Map<String, String> sheddable = headersOf(read(atTheEdge(Priority.SHEDDABLE, "t", null)));

        assertThat(((Call) arrive(sheddable)).priority()).isEqualTo(Priority.SHEDDABLE);
        assertThat(((Call) arrive(critical())).priority()).isEqualTo(Priority.NORMAL);
    }

    @Test
    void aServicesOwnPrioritiesComeFirst() {
        Map<String, String> sent = critical();
        engine.extensions().addPriorityResolver(call -> Priority.SHEDDABLE);

        assertThat(((Call) arrive(sent)).priority()).isEqualTo(Priority.SHEDDABLE);
    }

    @Test
    void aUsersRequestsAreShedTogetherAndNotForEver() {
        Function<String, Integer> group = user -> ((Call) atTheEdge(Priority.NORMAL, "t", user)).userRank() / 1024;

        assertThat(IntStream.range(0, 50).map(i -> group.apply("ann")).distinct())
                .hasSize(1);
        assertThat(IntStream.range(0, 1000).map(i -> group.apply("user" + i)).distinct())
                .hasSize(64);
        assertThat(IntStream.range(0, 24)
                        .map(hour -> {
                            advance(3_600_000);
                            return group.apply("ann");
                        })
                        .distinct())
                .hasSizeGreaterThan(12);
    }

    @Test
    void settingsThatCannotBeUsedSayWhatCan() {
        OutboundSettings.Builder builder = OutboundSettings.builder();

        assertThatThrownBy(() -> builder.secret("hunter2")).hasMessage("The secret has 7 characters; use 16 or more");
        assertThatThrownBy(() -> builder.deadline(Duration.ZERO)).hasMessageContaining("use 1 ms to 1 day");
        assertThatThrownBy(() -> builder.ownHosts(List.of("http://orders"))).hasMessageContaining("no scheme or port");
        assertThatThrownBy(() -> builder.ownHosts(List.of("*"))).hasMessageContaining("*.internal");
        assertThatThrownBy(() -> builder.user("name")).hasMessageContaining("principal");
    }
}
