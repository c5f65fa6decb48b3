package io.sentinel.samples.publicapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.test.AutoConfigureSentinel;
import io.sentinel.test.SentinelTester;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.http.HttpHeaders;

/** Does what the README does with curl. Each test begins with no usage, on a clock that stands still. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@AutoConfigureSentinel
class PublicApiTest {

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Value("${local.server.port}")
    int port;

    @Autowired
    SentinelTester sentinel;

    @Test
    void eachUserGetsTheLimitsOfItsPlan() {
        assertThat(statuses(10, "ann", "/api/weather")).containsOnly(200);
        assertThat(statuses(1, "ann", "/api/weather")).containsOnly(429);
        assertThat(statuses(11, "bob", "/api/weather")).containsOnly(200);
        assertThat(send("GET", "bob", "/api/weather").headers().firstValue("RateLimit"))
                .contains("\"requests-60s\";r=88;t=60, \"requests-86400s\";r=99988;t=86400");
        assertThat(send("GET", "sam", "/api/weather").headers().firstValue("RateLimit"))
                .isEmpty();
        sentinel.assertThat("quota:requests").hasRefused(1, BlockException.Kind.QUOTA);
    }

    @Test
    void chatsSpendTheTokenBudgetStreamedOrNot() {
        assertThat(send("GET", "ann", "/api/chat?question=why").body()).isEqualTo("It depends.\n");
        assertThat(send("GET", "ann", "/api/chat/stream?question=why").body()).contains("depends.");

        assertThat(sentinel.quotaUsed("tokens", "ann")).isEqualTo(120);
        assertThat(sentinel.quotaUsed("requests", "ann")).isEqualTo(2);
        assertThat(statuses(1, "ann", "/api/chat?question=why")).containsOnly(429);
        assertThat(statuses(1, "ann", "/api/weather")).containsOnly(200);
        sentinel.advance(Duration.ofDays(1));
        assertThat(sentinel.quotaUsed("tokens", "ann")).isEqualTo(20);
        assertThat(statuses(1, "ann", "/api/chat?question=why")).containsOnly(200);
    }

    @Test
    void anOperatorLooksUpAndResetsOneUser() {
        assertThat(statuses(2, "ann", "/api/export?days=100")).containsExactly(200, 429);
        String ann = "/actuator/quotas/rows?key=ann";

        assertThat(send("DELETE", "ann", ann).statusCode()).isEqualTo(403);
        assertThat(send("GET", "sam", ann).body()).contains("{\"windowSeconds\":3600,\"used\":2400}");
        assertThat(send("DELETE", "sam", ann).body()).contains("\"used\":0");
        assertThat(statuses(1, "ann", "/api/export?days=1")).containsOnly(200);
    }

    private List<Integer> statuses(int times, String user, String path) {
        return IntStream.range(0, times)
                .mapToObj(i -> send("GET", user, path).statusCode())
                .toList();
    }

    private HttpResponse<String> send(String method, String user, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, "secret", UTF_8))
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }
}
