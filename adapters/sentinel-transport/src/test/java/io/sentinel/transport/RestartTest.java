package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.it.contract.Ports;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.StandIn.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that has run before, with a rule of two calls a second from the dashboard. */
class RestartTest extends Connected {

    private static final Answer DOWN = new Answer(503, "");
    private static final Map<String, String> RULES =
            Map.of("flow", "[{\"resource\":\"search\",\"count\":2}]", "system", "[{\"qps\":1000}]");

    @TempDir
    Path home;

    private StandIn dashboard;

    @BeforeEach
    void runOnce() throws IOException {
        dashboard = dashboard(StandIn.OURS);
        dashboard.publish("first", 1, RULES);
        runAndStop();
    }

    private DashboardClientBuilder client(StandIn at) throws IOException {
        return to(at).commandPort(Ports.free()).lastGoodCopies(LastGoodCopies.in(home, "shop"));
    }

    private void runAndStop() throws IOException {
        try (Sentinel earlier = Sentinel.builder().build()) {
            DashboardClient client = client(dashboard).build(earlier);
            earlier.rules().attach(client);
            client.awaitFirstRules(Duration.ofSeconds(20));
        }
    }

    private void restart() throws IOException {
        connect(client(dashboard)).awaitFirstRules(Duration.ofSeconds(20));
    }

    private boolean isOnTheCopy() {
        return sentinel.rules().sources().get(0).restored();
    }

    @Test
    void whileTheDashboardIsDownItRunsOnItsLastRulesAndSaysSo() throws IOException {
        dashboard.heartbeatAnswer = DOWN;
        restart();
        assertThat(call("search", 5)).isEqualTo(2);
        assertThat(isOnTheCopy()).isTrue();
        assertThat(problem()).contains("status 503");

        dashboard.heartbeatAnswer = StandIn.OURS;
        until(() -> !isOnTheCopy() && problem().isEmpty());
        assertThat(sentinel.rules().inForce(RuleType.FLOW)).hasSize(1);
    }

    @Test
    void aRuleThatWasDeletedDoesNotComeBack() throws IOException {
        dashboard.publish("first", 2, Map.of("flow", "[]"));
        runAndStop();
        dashboard.heartbeatAnswer = DOWN;
        restart();
        assertThat(call("search", 5)).isEqualTo(5);
    }

    @Test
    void aDashboardThatComesBackEmptyLeavesTheRulesAsKeptOnes() throws IOException {
        dashboard.heartbeatAnswer = DOWN;
        dashboard.publish("second", 0, Map.of());
        restart();
        dashboard.heartbeatAnswer = StandIn.OURS;

        until(() -> dashboard.stored.stream()
                .anyMatch(report -> report.applied().keptTypes().equals(List.of("flow", "system"))));
        assertThat(call("search", 5)).isEqualTo(2);
        assertThat(isOnTheCopy()).isFalse();
    }

    @Test
    void aDashboardThatIsUpAtTheStartHasTheLastWord() throws IOException {
        dashboard.publish("second", 0, Map.of());
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("io.sentinel.transport");
        log.setFilter(line -> logged.add(line.getLevel() + " " + line.getMessage()));
        try {
            restart();
        } finally {
            log.setFilter(null);
        }
        assertThat(logged).anyMatch(line -> line.startsWith("WARNING The dashboard has never saved flow rules"));
        assertThat(call("search", 5)).isEqualTo(5);
        assertThat(isOnTheCopy()).isFalse();
    }

    @Test
    void alibabasDashboardAtThatAddressEndsTheCopy() throws IOException {
        dashboard.heartbeatAnswer = StandIn.ALIBABA;
        restart();
        assertThat(call("search", 5)).isEqualTo(5);
        assertThat(isOnTheCopy()).isFalse();
    }

    @Test
    void theRulesOfAnotherDashboardAreNotTaken() throws IOException {
        connect(client(dashboard(DOWN))).awaitFirstRules(Duration.ofSeconds(20));
        assertThat(call("search", 5)).isEqualTo(5);
    }

    @Test
    void aCopyThatWasDeletedIsWrittenAgain() throws IOException {
        restart();
        List<Path> copies;
        try (Stream<Path> files = Files.walk(home)) {
            copies = files.filter(Files::isRegularFile).toList();
        }
        assertThat(copies).hasSize(2);
        for (Path copy : copies) {
            Files.delete(copy);
        }

        dashboard.publish("first", 2, Map.of("degrade", "[]"));

        until(() -> copies.stream().allMatch(Files::exists));
    }
}
