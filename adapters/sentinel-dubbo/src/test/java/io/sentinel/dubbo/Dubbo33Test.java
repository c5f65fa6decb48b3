package io.sentinel.dubbo;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.it.dubbo.Node;
import io.sentinel.it.dubbo.Replies;
import io.sentinel.rule.FlowRule;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.dubbo.common.stream.ClientCallStreamObserver;
import org.apache.dubbo.common.stream.ClientResponseObserver;
import org.apache.dubbo.common.stream.StreamObserver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What Dubbo 3.2 does not have: Triple over plain HTTP, and a stream's readiness. */
@ExtendWith(OutputCaptureExtension.class)
class Dubbo33Test {

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    private static HttpResponse<String> post(HttpClient.Version version, String url, String method, String sku)
            throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(url.replace("tri:", "http:") + "/" + Node.SERVICE + "/" + method))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("[\"" + sku + "\"]"))
                .build();
        return HttpClient.newBuilder().version(version).build().send(request, HttpResponse.BodyHandlers.ofString());
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1,find", "HTTP_2,find", "HTTP_1_1,findLater", "HTTP_1_1,watch"})
    void aPlainHttpCallerIsRefusedWith429(HttpClient.Version version, String method, CapturedOutput log)
            throws Exception {
        Shop.PROVIDER.load(FlowRule.rate(Node.SERVICE, 0));

        HttpResponse<String> response = post(version, Shop.url("tri"), method, "a");

        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.body()).contains("SentinelBlockException: FlowException");
        assertThat(response.headers().firstValue("Retry-After")).isEmpty();
        assertThat(Shop.PROVIDER.counts(Node.SERVICE).refused()).isEqualTo(1);
        assertThat(log.getAll()).doesNotContain("SentinelBlockException");
    }

    @ParameterizedTest
    @CsvSource({"find,a,200", "find,broken,500", "findLater,a,200", "reserve,a,500", "nothing,a,404"})
    void withNoRuleAPlainHttpCallerGetsWhatItWouldWithoutUs(String method, String sku, int status) throws Exception {
        HttpResponse<String> guarded = post(HttpClient.Version.HTTP_1_1, Shop.url("tri"), method, sku);
        HttpResponse<String> plain = post(HttpClient.Version.HTTP_1_1, Unguarded.url("tri"), method, sku);

        assertThat(guarded.statusCode()).isEqualTo(plain.statusCode()).isEqualTo(status);
        assertThat(guarded.body()).isEqualTo(plain.body());
        assertThat(withoutPort(guarded.headers())).isEqualTo(withoutPort(plain.headers()));
    }

    private static HttpHeaders withoutPort(HttpHeaders headers) {
        return HttpHeaders.of(headers.map(), (name, value) -> !name.equalsIgnoreCase("alt-svc"));
    }

    @Test
    void theCallerKeepsItsFlowControl() {
        CompletableFuture<ClientCallStreamObserver<String>> control = new CompletableFuture<>();
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        class Controlling extends Replies<String> implements ClientResponseObserver<String, String> {
            @Override
            public void beforeStart(ClientCallStreamObserver<String> requests) {
                requests.setOnReadyHandler(() -> ready.complete(requests.isReady()));
                control.complete(requests);
            }
        }
        Controlling controlling = new Controlling();

        StreamObserver<String> requests = Shop.inventory("tri").chat(controlling);
        requests.onNext("a");
        eventually(() -> assertThat(controlling.received).containsExactly("found a"));
        assertThat(requests).isSameAs(control.join());
        assertThat(ready).succeedsWithin(PATIENCE).isEqualTo(true);
        requests.onError(new CancellationException());

        Shop.CONSUMER.assertEnded(Node.SERVICE, 1, 0, 0);
    }
}
