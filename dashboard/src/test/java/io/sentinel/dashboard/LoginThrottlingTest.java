package io.sentinel.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.it.servers.Link;
import io.sentinel.transport.wire.Position;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The test is the dashboard's proxy, so that it can call for many addresses from loopback. */
@Timeout(60)
class LoginThrottlingTest {

    private static final TestClock CLOCK = new TestClock();

    private static Server server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        server = Server.start(
                CLOCK,
                "sentinel.dashboard.data-dir=" + directory,
                "sentinel.dashboard.auth.password=mine",
                "sentinel.dashboard.auth.viewer-password=look",
                "sentinel.dashboard.auth.proxies=127.0.0.1");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static CompletableFuture<Http.Reply> call(String from, String credentials) {
        return server.http()
                .start(
                        "GET",
                        "/api/v1/apps",
                        HttpRequest.BodyPublishers.noBody(),
                        "Authorization",
                        Http.basic(credentials),
                        "X-Forwarded-For",
                        from);
    }

    private static void guess(int times, String from) {
        for (int i = 0; i < times; i++) {
            assertThat(call(from, "sentinel:guess" + i).join().status()).isEqualTo(401);
        }
    }

    @Test
    void anAddressGetsTenGuessesAndThenOneEveryThirtySeconds() {
        guess(9, "192.0.2.1");
        call("192.0.2.1", "viewer:look").join().ok();
        guess(1, "192.0.2.1");

        Http.Reply refused = call("192.0.2.1", "sentinel:mine").join();
        refused.isProblem(429, "Too many wrong passwords");
        assertThat(refused.header("Retry-After")).isEqualTo("30");

        CLOCK.advance(Duration.ofSeconds(30));
        call("192.0.2.1", "sentinel:mine").join().ok();
        guess(1, "192.0.2.1");
        assertThat(call("192.0.2.1", "nobody:guess").join().status()).isEqualTo(429);
    }

    @Test
    void aStrangerCannotLockTheOwnerOutEvenByClaimingTheOwnersAddress() {
        guess(10, "192.0.2.2, 198.51.100.1");

        assertThat(call("198.51.100.1", "sentinel:mine").join().status()).isEqualTo(429);
        call("192.0.2.2", "sentinel:mine").join().ok();
    }

    @Test
    void guessesAtOnceGetNoMoreAnswers() {
        List<CompletableFuture<Http.Reply>> replies = IntStream.range(0, 40)
                .mapToObj(i -> call("192.0.2.3", "sentinel:guess" + i))
                .toList();

        assertThat(replies.stream()
                        .collect(Collectors.groupingBy(reply -> reply.join().status(), Collectors.counting())))
                .isEqualTo(Map.of(401, 10L, 429, 30L));
    }

    @Test
    void theFormCountsTooAndSaysWhyItRefuses() {
        guess(9, "192.0.2.4");

        assertThat(logIn("192.0.2.4", "guess")).endsWith("/login?error");
        assertThat(logIn("192.0.2.4", "mine")).endsWith("/login?wait");
        assertThat(server.http().send("GET", "/login?wait", "").response().body())
                .contains("Too many wrong passwords");
        assertThat(logIn("192.0.2.5", "mine")).endsWith("/");
    }

    /** The proxy adds no header, as nginx by default, so nothing shows that the caller is not on this machine. */
    @Test
    void aStrangerBehindAProxyOnThisMachineCannotRegisterAsAlibabasClient() throws IOException {
        try (Link proxy = new Link(server.http().port());
                FakeCommandPort stranger = new FakeCommandPort("")) {
            Http outside = new Http(proxy.port());
            assertThat(outside.heartbeat("app=shop&v=1.8.9&port=" + stranger.port())
                            .path("msg")
                            .asString())
                    .isEqualTo("127.0.0.1 is not in sentinel.dashboard.alibaba-networks");
            assertThat(call("192.0.2.6", "viewer:look").join().ok().json()).isEmpty();

            assertThat(outside.heartbeat("protocol=1").path("success").asBoolean())
                    .isTrue();
            assertThat(outside.rules("shop", Position.NONE).documents()).isEmpty();
        }
    }

    /** Returns where the browser is sent. */
    private static String logIn(String from, String password) {
        Http.Reply page = server.http().send("GET", "/login", "");
        String token = page.response().body().replaceFirst("(?s).*name=\"_csrf\" value=\"([^\"]+)\".*", "$1");
        return server.http()
                .send(
                        "POST",
                        "/login",
                        "username=sentinel&password=" + password + "&_csrf=" + token,
                        "Content-Type",
                        "application/x-www-form-urlencoded",
                        "Cookie",
                        page.header("Set-Cookie").replaceFirst(";.*", ""),
                        "X-Forwarded-For",
                        from)
                .header("Location");
    }
}
