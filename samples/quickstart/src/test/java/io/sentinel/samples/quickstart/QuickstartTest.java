package io.sentinel.samples.quickstart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.time.ManualTimeSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;

/** Does what the README does with curl, on a clock that stands still. */
@SpringBootTest(
        classes = {Quickstart.class, ManualTimeSource.class},
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = "server.address=127.0.0.1")
class QuickstartTest {

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Value("${local.server.port}")
    int port;

    @Autowired
    Sentinel sentinel;

    @Test
    void behavesAsTheReadmeSays() {
        assertThat(get(20, "/hello", "*/*")).containsOnly("200 Hello\n");
        assertThat(get(1, "/hello", "*/*").get(0)).startsWith("429").contains("Blocked by Sentinel");
        assertThat(get(1, "/hello", "text/html").get(0)).startsWith("429 <h1>We are busy");

        assertThat(get(3, "/prices/7", "*/*")).containsOnly("200 Item 7 costs 9.50 today\n");
        assertThat(get(1, "/prices/7", "*/*")).containsOnly("200 Item 7 usually costs 10.00\n");

        assertThat(get(5, "/payments?fail=true", "*/*")).containsOnly("500 The bank is down\n");
        // The client can have its answer just before the server has counted it.
        await().until(() -> sentinel.statistics().resource("/payments").inFlight() == 0);
        assertThat(get(1, "/payments", "*/*").get(0)).startsWith("429").contains("degrade");

        assertThat(get(5, "/report", "*/*")).containsOnly("200 Your report\n");
        assertThat(get(1, "/report", "*/*").get(0)).startsWith("429").contains("param-flow");
    }

    private List<String> get(int times, String path, String accept) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .headers("Accept", accept, "X-Api-Key", "one")
                .build();
        return IntStream.range(0, times)
                .mapToObj(i -> client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                        .join())
                .map(response -> response.statusCode() + " " + response.body())
                .toList();
    }
}
