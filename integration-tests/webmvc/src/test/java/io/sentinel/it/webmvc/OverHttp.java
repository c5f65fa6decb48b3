package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.metric.Counts;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;

/** Calls a running {@link Shop}. Each test starts with no rules from code and with empty statistics. */
abstract class OverHttp {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The build names any other container in this property. */
    static final boolean ON_TOMCAT = System.getProperty("container") == null;

    @Autowired
    Sentinel sentinel;

    @Autowired
    ManualTimeSource time;

    @Value("${local.server.port}")
    int port;

    /** So that a leak fails the test that caused it, and not all that follow. */
    private long leakedEarlier;

    @BeforeEach
    void forgetEarlierTests() {
        leakedEarlier = sentinel.statistics().inbound().inFlight();
        sentinel.rules().load();
        time.advance(Duration.ofMinutes(2));
    }

    @AfterEach
    void nothingStaysInFlight() {
        eventually(() -> assertThat(sentinel.statistics().inbound().inFlight()).isEqualTo(leakedEarlier));
    }

    static void eventually(Runnable check) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(15))
                .untilAsserted(check::run);
    }

    /** The entry may end just after the client has its response, so this waits for both. */
    HttpResponse<String> send(String method, String path, String body, String... headers) {
        HttpResponse<String> response = start(method, path, body, headers).join();
        nothingStaysInFlight();
        return response;
    }

    HttpResponse<String> get(String path, String... headers) {
        return send("GET", path, "", headers);
    }

    int status(String path, String... headers) {
        return get(path, headers).statusCode();
    }

    CompletableFuture<HttpResponse<String>> start(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(30))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** For requests that the JDK's client will not send, and for clients that hang up. */
    Socket rawGet(String target, String host) throws IOException {
        Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
        socket.setSoTimeout(30_000);
        socket.getOutputStream()
                .write(("GET " + target + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n")
                        .getBytes(StandardCharsets.US_ASCII));
        return socket;
    }

    int rawStatus(String target, String host) throws IOException {
        try (Socket socket = rawGet(target, host)) {
            return Integer.parseInt(
                    new String(socket.getInputStream().readNBytes(12), StandardCharsets.US_ASCII).substring(9));
        }
    }

    Counts counts(String resource) {
        return sentinel.statistics().resource(resource).lastMinute();
    }

    /** A call that ended as ignored has passed and has not completed. */
    void assertCounts(String resource, long passed, long completed, long failed) {
        assertThat(counts(resource))
                .as("passed, completed and failed on %s", resource)
                .extracting(Counts::passed, Counts::completed, Counts::failed)
                .containsExactly(passed, completed, failed);
    }

    static String header(HttpResponse<?> response, String name) {
        return response.headers().firstValue(name).orElse(null);
    }
}
