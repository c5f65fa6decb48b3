package io.sentinel.dashboard;

import static io.sentinel.dashboard.AlibabaApplication.AWKWARD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.it.contract.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Alibaba's released client against our dashboard. That client listens on every address, so both run in a network
 * namespace that has only loopback, where the system offers one.
 */
class AlibabaClientTest {

    private static final List<String> ISOLATED =
            List.of("unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh");

    @Test
    void itShowsItsTrafficAndGetsItsRulesAgainAfterARestart(@TempDir Path home) throws Exception {
        List<String> command = new ArrayList<>(canIsolate(home) ? ISOLATED : List.of());
        command.addAll(Programs.java(AlibabaClientTest.class, "-Duser.home=" + home));
        Programs.run(command, home.resolve("scenario.log"));
    }

    private static boolean canIsolate(Path home) throws InterruptedException {
        try {
            return Programs.start(
                                    Stream.concat(ISOLATED.stream(), Stream.of("true"))
                                            .toList(),
                                    home.resolve("probe.log"))
                            .waitFor()
                    == 0;
        } catch (IOException notLinux) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(40));
        Path home = Path.of(System.getProperty("user.home"));
        Path log = home.resolve("application.log");
        int port = Ports.free();
        List<String> application = Programs.java(
                AlibabaApplication.class,
                "-Duser.home=" + home,
                "-Dproject.name=legacy",
                "-Dcsp.sentinel.dashboard.server=127.0.0.1:" + port,
                "-Dcsp.sentinel.api.port=" + Ports.free(),
                "-Dcsp.sentinel.heartbeat.client.ip=127.0.0.1",
                "-Dcsp.sentinel.heartbeat.interval.ms=500");
        Process process = Programs.start(application, log);
        try (Server server = Server.start(
                port,
                Clock.systemUTC(),
                "logging.level.root=warn",
                DashboardContract.ALIBABA_ON_LOOPBACK,
                "sentinel.dashboard.data-dir=" + home)) {
            Http http = server.http();
            await().ignoreExceptions()
                    .until(() -> http.get("legacy/rules/flow/lower-tiers").size() == 2);
            await().until(() -> http.get("legacy/tree")
                    .valueStream()
                    .anyMatch(row -> row.path("name").asString().equals("own")
                            && row.at("/lastMinute/refused").asInt() > 0));

            http.put("legacy/rules/flow", """
                    [{"resource": "a+b 100%", "count": 0}, {"resource": "overridden", "count": 1000},
                     {"resource": "own", "grade": 0, "count": 1000},
                     {"resource": "each", "count": 5, "clusterMode": true, "clusterConfig": {"thresholdType": 0}},
                     {"resource": "all", "count": 5, "clusterMode": true, "clusterConfig": {"thresholdType": 1, "flowId": 1}},
                     {"resource": "tried", "count": 0, "shadow": true}]""");
            http.put("legacy/rules/degrade", "{\"resource\": \"db\", \"grade\": 2, \"count\": 5, \"timeWindow\": 10}");
            http.put("legacy/rules/param-flow", "{\"resource\": \"db\", \"paramIdx\": 0, \"count\": 5}");
            http.put("legacy/rules/authority", "{\"resource\": \"db\", \"limitApp\": \"shop\"}");
            http.put("legacy/rules/system", "{\"qps\": 100000}");
            await().until(() ->
                    http.get("legacy").at("/instances/0/appliedVersion").asInt() == 5);
            assertThat(http.get("legacy").at("/instances/0/problem").asString())
                    .isEqualTo("Alibaba's client cannot enforce 1 of the flow rules");
            awaitSavedRules(log);

            process.destroyForcibly().waitFor();
            process = Programs.start(application, log);
            awaitSavedRules(log);

            http.put("legacy/rules/flow", "[]");
            await().untilAsserted(() -> assertThat(Files.readAllLines(log))
                    .filteredOn(line -> line.startsWith("overridden"))
                    .endsWith("overridden passes", "overridden is refused"));
            await().untilAsserted(() -> assertThat(Files.readAllLines(log))
                    .filteredOn(line -> line.startsWith(AWKWARD))
                    .endsWith(AWKWARD + " passes"));
        } finally {
            process.destroyForcibly();
        }
    }

    private static void awaitSavedRules(Path log) {
        await().untilAsserted(() ->
                assertThat(Files.readAllLines(log)).contains(AWKWARD + " is refused", "overridden passes"));
        assertThat(log).content().doesNotContain("own passes", "tried is refused");
    }
}
