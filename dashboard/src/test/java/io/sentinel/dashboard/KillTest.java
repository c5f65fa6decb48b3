package io.sentinel.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.it.contract.Ports;
import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The dashboard as a process of its own, with nothing but its default settings. */
@Timeout(120)
class KillTest {

    @TempDir
    Path home;

    private Process process;

    private Http start() throws IOException {
        return start("512m");
    }

    private Http start(String heap) throws IOException {
        int port = Ports.free();
        process = Programs.start(
                Programs.java(
                        DashboardApplication.class,
                        "-Xmx" + heap,
                        "-Duser.home=" + home,
                        "-Dserver.port=" + port,
                        "-Dcsp.sentinel.dashboard.server=127.0.0.1:" + port),
                home.resolve("dashboard.log"));
        Http http = new Http(port);
        await().atMost(Duration.ofSeconds(50))
                .ignoreExceptions()
                .until(() -> http.get("shop/rules/flow").isArray());
        return http;
    }

    @AfterEach
    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** The kernel fails every write to a file past the limit, as it does on a full disk. */
    private void limitFileSize(String bytes) throws Exception {
        Programs.run(
                List.of("prlimit", "--pid", "" + process.pid(), "--fsize=" + bytes + ":"), home.resolve("prlimit.log"));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void itRecoversByItselfWhenAFullDiskHasRoomAgain() throws Exception {
        Http http = start();
        http.put("shop/rules/flow", DashboardContract.flow(1));
        Position saved = http.rules("shop", Position.NONE).position();

        limitFileSize("1");
        http.api("PUT", "shop/rules/flow", DashboardContract.flow(2)).isProblem(503, "is full");
        http.api("PUT", "shop/rules/flow", DashboardContract.flow(9)).isProblem(503, "nothing was changed");
        http.report("shop", "a").isProblem(503, "is full");
        assertThat(http.rules("shop", Position.NONE).documents().get("flow")).containsPattern("\"count\":[12]");
        limitFileSize("unlimited");

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> http.put("shop/rules/flow", DashboardContract.flow(3)));
        assertThat(http.rules("shop", saved).documents().get("flow")).contains("\"count\":3");
        http.report("shop", "a", Http.second(Instant.now().getEpochSecond() - 5, "r", 7, 0))
                .ok();
        await().atMost(Duration.ofSeconds(30))
                .until(() -> DashboardContract.column(http.get("shop/metrics?resource=r"), "passed")
                        .contains(7.0));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void peopleLogInAndReadThePagesWhileTheDiskIsFull() throws Exception {
        // H2 sizes its write buffer by the heap.
        Http http = start("128m");
        http.put("shop/rules/flow", DashboardContract.flow(1));
        Visitor early = Visitor.loggedIn(http, "sentinel", "sentinel");

        limitFileSize("1");
        http.api("PUT", "shop/rules/flow", DashboardContract.flow(2)).isProblem(503, "is full");
        // Each of these starts a session. H2 would buffer the first few hundred, and then hold up whoever writes.
        for (int i = 0; i < 1000; i++) {
            assertThat(http.send("GET", "/?q=" + "x".repeat(7000), "").status()).isEqualTo(302);
        }
        Visitor late = Visitor.loggedIn(http, "sentinel", "sentinel");
        for (String page : List.of("/", "/app/traffic", "/app/tree", "/app/instances", "/app/rules", "/app/history")) {
            early.get(http, page + "?app=shop&type=flow").ok();
            late.get(http, page + "?app=shop&type=flow").ok();
        }
        limitFileSize("unlimited");

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> http.put("shop/rules/flow", DashboardContract.flow(3)));
        assertThat(late.isLoggedIn(http)).isTrue();
    }

    @Test
    void anAcknowledgedChangeSurvivesKillNineAndItWatchesItself() throws Exception {
        Http before = start();
        String database = before.rules("shop", Position.NONE).position().database();
        for (int count = 1; count <= 20; count++) {
            before.put("shop/rules/flow", DashboardContract.flow(count));
        }
        kill();

        Http after = start();
        assertThat(after.get("shop/rules/flow").at("/0/count").asInt()).isEqualTo(20);
        assertThat(after.rules("shop", Position.NONE).position()).isEqualTo(new Position(database, 20));

        after.send("POST", Protocol.RULES, "{}", "X-Forwarded-For", "192.0.2.1").isProblem(403, "Without a token");
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .alias("the dashboard watches itself")
                .until(() -> after.get("sentinel-dashboard/resources")
                        .findValuesAsString("resource")
                        .contains("/api/v1/apps/{app}/rules/{type}"));
    }
}
