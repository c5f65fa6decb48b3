package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import feign.FeignException;
import feign.RetryableException;
import feign.Retryer;
import feign.hc5.ApacheHttp5Client;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cloud.openfeign.FeignBuilderCustomizer;
import org.springframework.cloud.openfeign.FeignClientBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.reactive.HttpComponentsClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/** A refusal by the called service reaches the caller after one request, so nothing has slept in order to resend it. */
@Timeout(120)
@SuppressWarnings("removal") // Spring 7 means to remove RestTemplate.
class RefusalIT {

    private static final ApplicationContext APPLICATION = Defaults.GUARDED.obtain();

    @BeforeEach
    void forgetEarlierRequests() {
        Wire.take();
    }

    static Stream<Named<Consumer<String>>> clientsOnApache() {
        RestTemplate changed = Defaults.template(APPLICATION);
        changed.setRequestFactory(new BufferingClientHttpRequestFactory(new HttpComponentsClientHttpRequestFactory()));
        changed.getInterceptors().add((request, body, execution) -> execution.execute(request, body));
        return Stream.of(
                named("RestTemplate", through(Defaults.template(APPLICATION))),
                named("RestTemplate with its own factory", through(changed)),
                named(
                        "RestClient",
                        through(APPLICATION.getBean(RestClient.Builder.class).build())),
                named("RestClient from a template", through(RestClient.create(Defaults.template(APPLICATION)))),
                named(
                        "WebClient",
                        through(APPLICATION.getBean(WebClient.Builder.class).build())),
                named(
                        "WebClient with its own connector",
                        through(APPLICATION
                                .getBean(WebClient.Builder.class)
                                .clientConnector(new HttpComponentsClientHttpConnector())
                                .build())),
                named("load-balanced Feign", through(APPLICATION.getBean(Defaults.Remote.class))),
                named(
                        "Feign with its own client and retryer",
                        through(feign(builder ->
                                builder.client(new ApacheHttp5Client()).retryer(new Retryer.Default())))));
    }

    private static Consumer<String> through(RestTemplate template) {
        return path -> template.postForObject(Wire.URL + "/{path}", "order", String.class, path);
    }

    private static Consumer<String> through(RestClient client) {
        return path -> client.post().uri(Wire.URL + "/{path}", path).retrieve().toBodilessEntity();
    }

    private static Consumer<String> through(WebClient client) {
        return path -> client.get()
                .uri(Wire.URL + "/{path}", path)
                .retrieve()
                .toBodilessEntity()
                .block(Duration.ofSeconds(60));
    }

    private static Consumer<String> through(Defaults.Calls client) {
        return path -> client.post(path, Map.of("order", 1));
    }

    private static Defaults.Calls feign(FeignBuilderCustomizer customizer) {
        return new FeignClientBuilder(APPLICATION)
                .forType(Defaults.Calls.class, "plain")
                .url(Wire.URL)
                .customize(customizer)
                .build();
    }

    @ParameterizedTest
    @MethodSource("clientsOnApache")
    void aRefusalIsNeverSentAgainWithOrWithoutRetryAfter(Consumer<String> client) {
        assertThatThrownBy(() -> client.accept("open")).hasMessageContaining("503");
        assertThat(Wire.take()).hasSize(1);

        assertThatThrownBy(() -> client.accept("limited")).hasMessageContaining("429");
        assertThat(Wire.take()).hasSize(1);
    }

    @Test
    void feignThrowsTooManyRequestsWithTheHeadersAndTheBody() {
        assertThatThrownBy(() -> APPLICATION.getBean(Defaults.Remote.class).get("limited"))
                .isInstanceOfSatisfying(FeignException.TooManyRequests.class, refusal -> {
                    assertThat(refusal.responseHeaders().get("Retry-After")).containsExactly("20");
                    assertThat(refusal.contentUTF8()).isEqualTo("limited");
                });
    }

    @Test
    void aDecoderThatRetriesEveryStatusDoesNotRetryARefusal() {
        Defaults.Calls client = feign(builder -> builder.retryer(new Retryer.Default(0, 0, 3))
                .errorDecoder((method, response) -> new RetryableException(
                        response.status(), "again", response.request().httpMethod(), (Long) null, response.request())));

        assertThatThrownBy(() -> client.get("open")).isInstanceOf(FeignException.ServiceUnavailable.class);
        assertThat(Wire.take()).hasSize(1);
        assertThatThrownBy(() -> client.get("500")).isInstanceOf(RetryableException.class);
        assertThat(Wire.take()).hasSize(3);
    }
}
