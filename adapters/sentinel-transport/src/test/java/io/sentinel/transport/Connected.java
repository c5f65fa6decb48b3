package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** An engine on a fake clock, and the stand-ins that it talks to. */
@Timeout(60)
abstract class Connected {

    final ManualTimeSource time = new ManualTimeSource();
    final Sentinel sentinel =
            Sentinel.builder().appName("商店 & co").timeSource(time).build();
    private final List<StandIn> dashboards = new ArrayList<>();

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(20))
                .until(condition);
    }

    static List<String> ourThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("sentinel-") || name.startsWith("HttpClient-"))
                .toList();
    }

    StandIn dashboard(StandIn.Answer kind) throws IOException {
        StandIn dashboard = new StandIn(kind);
        dashboards.add(dashboard);
        return dashboard;
    }

    DashboardClient connect(DashboardClientBuilder builder) {
        DashboardClient client = builder.build(sentinel);
        sentinel.rules().attach(client);
        return client;
    }

    static DashboardClientBuilder to(StandIn... dashboards) {
        return DashboardClient.builder()
                .dashboards(Stream.of(dashboards).map(StandIn::address).collect(Collectors.joining(" , ")));
    }

    /** Empty if there is none. */
    String problem() {
        return Objects.toString(sentinel.rules().sources().get(0).problem(), "");
    }

    /** How many of the calls were admitted. */
    int call(String resource, int times) {
        int admitted = 0;
        for (int i = 0; i < times; i++) {
            try {
                admitted += sentinel.call(resource, () -> 1);
            } catch (BlockException refused) {
                assertThat(refused).isInstanceOf(FlowException.class);
            }
        }
        return admitted;
    }

    void finishSecond() {
        time.advance(Duration.ofMillis(1100 - time.currentTimeMillis() % 1000));
    }

    @AfterEach
    void leavesNoThread() {
        try {
            sentinel.close();
            until(() -> ourThreads().isEmpty());
        } finally {
            dashboards.forEach(StandIn::close);
        }
    }
}
