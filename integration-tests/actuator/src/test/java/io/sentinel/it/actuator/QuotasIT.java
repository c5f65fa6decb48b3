package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.time.ManualTimeSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** An operator's view of quotas, with the rules as people write them in YAML. */
@SpringBootTest(
        classes = {QuotasIT.Api.class, ManualTimeSource.class},
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = "spring.config.additional-location=classpath:quotas.yml")
@ExtendWith(OutputCaptureExtension.class)
@DirtiesContext
class QuotasIT {

    @EnableAutoConfiguration
    @RestController
    static class Api {

        @GetMapping("/api/items")
        String items() {
            return "items";
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Value("${local.server.port}")
    int port;

    private HttpResponse<String> send(String method, String path, String key) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("X-Api-Key", key)
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    private int call(String key) {
        return send("GET", "/api/items", key).statusCode();
    }

    private HttpResponse<String> operator(String method, String path) {
        return send(method, "/actuator/" + path, "");
    }

    @Test
    void looksUpAndResetsOneKeyThatIsShownNowhere(CapturedOutput log) {
        assertThat(new int[] {call("s3cret"), call("s3cret"), call("s3cret"), call("other")})
                .containsExactly(200, 200, 429, 200);

        assertThat(operator("GET", "quotas/api?key=s3cret").body())
                .isEqualTo("{\"quota\":\"api\",\"usage\":[{\"windowSeconds\":1,\"used\":2},"
                        + "{\"windowSeconds\":86400,\"used\":2}],\"limits\":[\"10/s\",\"2/day\"],"
                        + "\"plans\":{\"pro\":[\"100/s\",\"100000/day\"],\"staff\":[\"unlimited\"]}}");
        assertThat(operator("DELETE", "quotas/api?key=s3cret").statusCode()).isEqualTo(200);
        assertThat(call("s3cret")).isEqualTo(200);
        assertThat(operator("GET", "quotas/api?key=other").body()).contains("\"used\":1");

        assertThat(operator("GET", "sentinel").body())
                .contains("quotaRules", "quota:api", "\"unmatchedRules\":[]")
                .doesNotContain("s3cret");
        assertThat(operator("GET", "prometheus").body()).doesNotContain("s3cret");
        assertThat(log.getAll()).doesNotContain("s3cret");
    }

    @Test
    void findsACallerWithoutAKeyByAddress() {
        call("");

        assertThat(operator("GET", "quotas/api?address=127.0.0.1").body()).contains("\"used\":1");
        assertThat(operator("GET", "quotas/api?key=127.0.0.1").body()).doesNotContain("\"used\":1");
    }

    @Test
    void anUnknownQuotaOrNoKeyIsAnError() {
        assertThat(operator("GET", "quotas/none?key=a").statusCode()).isEqualTo(404);
        assertThat(operator("DELETE", "quotas/api").statusCode()).isEqualTo(400);
    }
}
