package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.observation.ObservationRegistry;
import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Outcome;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;

class RestClientIT extends OnTheCaller {

    private static final ClientHttpRequestInterceptor PASSING =
            (request, body, execution) -> execution.execute(request, body);

    private final RestClient client = builder().build();

    private static RestClient.Builder builder() {
        return Caller.restClientBuilder().baseUrl(Server.URL + "/api");
    }

    static String get(RestClient client, String template, Object... variables) {
        return client.get().uri(template, variables).retrieve().body(String.class);
    }

    /** Only a body that is streamed has no known length. */
    static InputStreamResource upload() {
        return new InputStreamResource(new ByteArrayInputStream(new byte[100_000]));
    }

    private ClientHttpResponse open(String path) {
        return client.get().uri(path).exchange((request, response) -> response, false);
    }

    @Test
    void aCallIsNamedByHostAndTemplate() {
        assertThat(get(client, "/orders/{id}?key={key}", 42, "secret")).isEqualTo("42");

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void pathsThatArePassedOnDoNotBecomeResources() {
        for (int i = 0; i < 20; i++) {
            client.get()
                    .uri(URI.create(Server.URL + "/reset/token" + i))
                    .retrieve()
                    .toBodilessEntity();
        }

        assertThat(sentinel.statistics().resource(HOST).lastMinute().passed()).isEqualTo(20);
        assertThat(sentinel.statistics().names()).noneMatch(name -> name.contains("/reset"));
    }

    @Test
    void withoutATemplateARuleCanStillNameItsPathWithNoSecrets() {
        sentinel.rules().load(FlowRule.rate(HOST + "/orders/42", 1));
        URI uri = URI.create(Server.URL.replace("//", "//me:secret@") + "/orders/42;jsessionid=secret?key=secret");
        client.get().uri(uri).retrieve().toBodilessEntity();

        assertOneCallTo(HOST, HOST + "/orders/42");
    }

    @Test
    void aLoadBalancedCallShowsTheService() {
        try (ConfigurableApplicationContext context =
                Caller.application(Balanced.class).run()) {
            get(context.getBean(RestClient.Builder.class).build(), "http://shop/orders/{id}", 1);

            assertThat(context.getBean(Sentinel.class).statistics().names())
                    .containsOnly("GET:http://shop", "GET:http://shop/orders/{id}");
        }
    }

    /** An application of its own, since Boot declares no builder beside this one. */
    @EnableAutoConfiguration
    static class Balanced {

        @Bean
        @LoadBalanced
        RestClient.Builder balancedBuilder() {
            return RestClient.builder();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "/status/404,SUCCESS",
        "/status/429,SUCCESS",
        "/status/503,FAILURE",
        "/refused,IGNORED",
        "/refused-truncated,IGNORED",
        "/dropped,FAILURE",
        "/truncated,FAILURE"
    })
    void bothResourcesGetTheOutcome(String path, Outcome outcome) {
        assertThatThrownBy(() -> get(client, path)).isInstanceOf(RestClientException.class);

        assertEnded(HOST, outcome);
        assertEnded(HOST + "/api" + path, outcome);
    }

    static Stream<UnaryOperator<RestClient.Builder>> changes() {
        return Stream.of(
                builder -> builder.requestFactory(new SimpleClientHttpRequestFactory()),
                builder -> builder.requestFactory(
                        new BufferingClientHttpRequestFactory(new JdkClientHttpRequestFactory())),
                builder -> builder.requestInterceptors(List::clear),
                builder -> builder.requestInitializers(List::clear),
                builder -> builder.observationRegistry(ObservationRegistry.create()),
                builder -> builder.clone().apply(same -> same.requestInterceptor(PASSING)),
                builder -> builder.build().mutate(),
                builder -> builder.build().mutate().requestInterceptor(PASSING),
                builder -> builder.build().mutate().requestFactory(new SimpleClientHttpRequestFactory()),
                builder -> {
                    builder.build();
                    return builder;
                });
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aClientIsGuardedOnceHoweverItsBuilderIsUsed(UnaryOperator<RestClient.Builder> change) {
        get(change.apply(builder()).build(), "/orders/{id}", 1);

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aCallFromAnInterceptorIsGuardedByItself() {
        RestClient fetchingTokens = builder()
                .requestInterceptor((request, body, execution) -> {
                    client.post().uri("/token").retrieve().toBodilessEntity();
                    return execution.execute(request, body);
                })
                .build();
        get(fetchingTokens, "/orders");

        assertOneCallTo(HOST, HOST + "/api/orders", "POST:" + Server.URL, "POST:" + Server.URL + "/api/token");
    }

    @Test
    void aCallThatIsMadeWhileAnotherIsWrittenKeepsItsOwnName() {
        client.post()
                .uri("/orders")
                .body(out -> out.write('x'))
                .httpRequest(request -> get(client, "/token"))
                .retrieve()
                .toBodilessEntity();

        assertOneCallTo(HOST, HOST + "/api/token", "POST:" + Server.URL, "POST:" + Server.URL + "/api/orders");
    }

    @Test
    void aRequestBodyIsStillStreamed() {
        assertThat(client.post().uri("/upload").body(upload()).retrieve().body(String.class))
                .isEqualTo("100000 chunked");

        assertEnded("POST:" + Server.URL + "/api/upload", Outcome.SUCCESS);
    }

    @Test
    void theEntryLastsWhileTheResponseIsStreamed() throws IOException {
        try (ClientHttpResponse response = open("/stream")) {
            InputStream body = response.getBody();
            assertThat(body.read()).isEqualTo('a');
            time.advance(Duration.ofSeconds(3));
            assertThat(sentinel.statistics().resource(HOST).inFlight()).isOne();
            Server.REST_OF_STREAM.release();
            assertThat(body.read()).isEqualTo('b');
        }

        assertEnded(HOST, Outcome.SUCCESS);
        assertThat(sentinel.statistics().resource(HOST).lastMinute().averageLatency())
                .hasSeconds(3);
    }

    @Test
    void readingToTheEndIsAsGoodAsClosing() throws IOException {
        open("/orders").getBody().readAllBytes();

        assertEnded(HOST, Outcome.SUCCESS);
    }

    @ParameterizedTest
    @CsvSource({"/status/200,IGNORED", "/status/500,FAILURE"})
    void aResponseThatIsNeverClosedGivesUpItsSlot(String path, Outcome outcome) {
        sentinel.rules().load(FlowRule.concurrency(HOST, 1));
        open(path);
        time.advance(Duration.ofSeconds(9));
        assertThatThrownBy(() -> get(client, "/orders")).isInstanceOf(FlowException.class);

        time.advance(Duration.ofSeconds(1));
        assertThat(get(client, "/orders")).isEqualTo("orders");
        assertEnded(HOST + "/api" + path, outcome);
    }

    @Test
    void aReaderThatWaitsForTheServerKeepsItsSlot() throws Exception {
        sentinel.rules().load(FlowRule.concurrency(HOST, 1));
        InputStream body = open("/stream").getBody();
        assertThat(body.read()).isEqualTo('a');
        FutureTask<byte[]> rest = new FutureTask<>(body::readAllBytes);
        Thread reader = new Thread(rest);
        reader.start();
        await().until(() -> reader.getState() == Thread.State.WAITING);
        time.advance(Duration.ofSeconds(30));

        assertThatThrownBy(() -> get(client, "/orders")).isInstanceOf(FlowException.class);
        Server.REST_OF_STREAM.release();
        assertThat(rest.get()).containsExactly('b');
    }

    @Test
    void aClientAndItsBuilderEqualThemselves() {
        RestClient.Builder builder = builder();

        assertThat(List.of(client, builder).indexOf(builder)).isOne();
        assertThat(List.of(builder.build(), client).indexOf(client)).isOne();
    }
}
