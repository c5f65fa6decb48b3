package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.observation.ObservationRegistry;
import io.sentinel.block.FlowException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.client.RestClientGuard;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.observation.ClientRequestObservationContext;
import org.springframework.http.client.observation.DefaultClientRequestObservationConvention;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.util.DefaultUriBuilderFactory;

@SuppressWarnings("removal") // Spring 7 means to remove some of what both lines have.
class RestTemplateIT extends OnTheCaller {

    private final RestTemplate handled = Caller.template("handled");

    private static String get(RestTemplate template, String url, Object... variables) {
        return template.getForObject(url, String.class, variables);
    }

    private static RestTemplate built() {
        return Templates.built(Caller.shared());
    }

    private void openBreakerOf(RestTemplate template) {
        sentinel.rules().load(DegradeRule.errorCount(HOST, 0).setMinRequestAmount(1));
        assertThatThrownBy(() -> get(template, Server.URL + "/status/500"))
                .isInstanceOf(HttpServerErrorException.class);
    }

    static Stream<RestTemplate> fromBootsBuilder() {
        RestTemplate intercepted = built();
        intercepted.getInterceptors().add((request, body, execution) -> execution.execute(request, body));
        RestTemplate buffered = built();
        buffered.setRequestFactory(new BufferingClientHttpRequestFactory(buffered.getRequestFactory()));
        RestTemplate replaced = built();
        replaced.setRequestFactory(new SimpleClientHttpRequestFactory());
        replaced.setInterceptors(List.of());
        replaced.setObservationRegistry(ObservationRegistry.create());
        replaced.setUriTemplateHandler(new DefaultUriBuilderFactory(Server.URL + "/api"));
        return Stream.of(built(), intercepted, buffered, replaced, Caller.template("reconfigured"));
    }

    @ParameterizedTest
    @MethodSource("fromBootsBuilder")
    void aTemplateFromBootsBuilderIsGuardedOnceAndNamedByUriTemplate(RestTemplate template) {
        assertThat(get(template, "/orders/{id}?key={key}", 42, "secret")).isEqualTo("42");

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aUriIsNamedByItsHostAlone() {
        RestTemplate template = built();
        template.getForObject(URI.create(Server.URL + "/orders/42"), String.class);

        assertOneCallTo(HOST);
    }

    @Test
    void aRestClientThatIsMadeFromItIsGuardedOnce() {
        RestClientIT.get(RestClient.create(Caller.template("reconfigured")), "/orders/{id}", 1);

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aRestClientThatHasItsRootUriIsNamedByUriTemplate() {
        RestClientIT.get(RestClient.create(built()), "/orders/{id}", 1);

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aGuardedBuilderThatIsMadeFromItCountsOnce() {
        RestClient client = Caller.bean(RestClientGuard.class)
                .addTo(RestClient.builder(built()))
                .build();
        RestClientIT.get(client, "/orders/{id}", 1);

        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aResponseThatSuchARestClientLeavesOpenGivesUpItsSlot() {
        sentinel.rules().load(FlowRule.concurrency(HOST, 1));
        RestClient client = RestClient.create(built());
        ClientHttpResponse open = client.get().uri("/orders").exchange((request, response) -> response, false);
        time.advance(Duration.ofSeconds(10));

        assertThat(RestClientIT.get(client, "/orders")).isEqualTo("orders");
        open.close();
    }

    @Test
    void anExtractorKeepsItsSlotForAsLongAsItRuns() {
        sentinel.rules().load(FlowRule.concurrency(HOST, 1));
        RestTemplate template = built();
        Throwable second = template.execute("/orders", HttpMethod.GET, null, response -> {
            time.advance(Duration.ofSeconds(30));
            return catchThrowable(() -> get(template, "/other"));
        });

        assertThat(second).isInstanceOf(FlowException.class);
        assertEnded(HOST, Outcome.SUCCESS);
    }

    @Test
    void aCallWhoseObservationFailsToStopGivesUpItsSlot() {
        sentinel.rules().load(FlowRule.concurrency(HOST, 1));
        RestTemplate faulty = built();
        faulty.setObservationConvention(new DefaultClientRequestObservationConvention() {
            @Override
            public String getContextualName(ClientRequestObservationContext context) {
                throw new ArithmeticException();
            }
        });
        assertThatThrownBy(() -> get(faulty, "/orders")).isInstanceOf(ArithmeticException.class);
        time.advance(Duration.ofSeconds(10));

        assertThat(get(built(), "/orders")).isEqualTo("orders");
    }

    @ParameterizedTest
    @CsvSource({
        "/status/404,SUCCESS",
        "/status/500,FAILURE",
        "/refused,IGNORED",
        "/refused-truncated,IGNORED",
        "/dropped,FAILURE",
        "/truncated,FAILURE"
    })
    void bothResourcesGetTheOutcome(String path, Outcome outcome) {
        assertThatThrownBy(() -> get(built(), path)).isInstanceOf(RestClientException.class);

        assertEnded(HOST, outcome);
        assertEnded(HOST + "/api" + path, outcome);
    }

    @Test
    void aBodyThatArrivesWholeButDoesNotFitIsNoFailure() {
        assertThatThrownBy(() -> built().getForObject(Wire.URL + "/json", int[].class))
                .hasCauseInstanceOf(HttpMessageNotReadableException.class);

        assertEnded("GET:" + Wire.URL, Outcome.SUCCESS);
    }

    @Test
    void aTemplateThatIsNeitherAnnotatedNorBuiltIsLeftAlone() {
        assertThat(get(Caller.template("plain"), Server.URL + "/orders")).isEqualTo("orders");

        assertOneCallTo();
    }

    @Test
    void aScopedTemplateIsNotMadeBeforeItsScopeIsActive() {
        RestTemplate scoped = Caller.template("scoped");
        Caller.shared().getBeanFactory().registerScope("job", new SimpleThreadScope());
        get(scoped, Server.URL + "/orders");

        assertOneCallTo(HOST, HOST + "/orders");
    }

    @Test
    void aLoadBalancedCallShowsTheService() {
        get(Caller.template("balanced"), "http://shop/orders/{id}", 1);

        assertOneCallTo("GET:http://shop", "GET:http://shop/orders/{id}");
    }

    @Test
    void aServiceWithoutInstancesFails() {
        assertThatThrownBy(() -> get(Caller.template("balanced"), "http://nowhere/orders"))
                .hasMessageContaining("nowhere");

        assertEnded("GET:http://nowhere", Outcome.FAILURE);
    }

    @Test
    void aRequestBodyIsStillStreamed() {
        assertThat(built().postForObject("/upload", RestClientIT.upload(), String.class))
                .isEqualTo("100000 chunked");

        assertEnded("POST:" + Server.URL, Outcome.SUCCESS);
    }

    @Test
    void theCleanerGetsTheRealPathAndTheCallIsCountedOnce() {
        get(handled, "/orders/{id}", 42);

        assertOneCallTo(HOST, HOST + "/api/orders/*");
    }

    @Test
    void aCleanerCanLeaveACallUnguardedAndCannotBreakIt() {
        assertThat(get(handled, "/health")).isEqualTo("health");
        assertThat(get(handled, "/{what}", "fault")).isEqualTo("fault");

        assertOneCallTo(HOST, HOST + "/api/{what}");
    }

    @Test
    void theBlockHandlerAnswersALimit() {
        sentinel.rules().load(FlowRule.rate(HOST, 0));

        assertThat(handled.getForObject("/orders", int[].class)).isEmpty();
        assertThat(Server.REQUESTS).hasValue(0);
    }

    @Test
    void theFallbackAnswersAnOpenBreakerButNotTheFailure() {
        openBreakerOf(handled);

        assertThat(get(handled, "/orders")).isEqualTo("\"ouvert é\"");
    }

    @Test
    void theFallbackDoesNotCoverForTheBlockHandler() {
        sentinel.rules().load(FlowRule.rate(HOST, 0));

        assertThatThrownBy(() -> get(Caller.template("givingUp"), Server.URL + "/orders"))
                .isInstanceOf(FlowException.class);
    }

    @Test
    void whatAHandlerThrowsReachesTheCaller() {
        RestTemplate template = Caller.template("givingUp");
        openBreakerOf(template);

        assertThatThrownBy(() -> get(template, Server.URL + "/orders"))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessage("given up");
    }

    @Test
    void aWrappedRefusalFromAnInterceptorReachesTheHandlerAndIsNoFailure() {
        sentinel.rules().load(FlowRule.rate("token", 0));
        handled.getInterceptors().add((request, body, execution) -> {
            throw new IOException(catchThrowable(() -> sentinel.entry("token")));
        });
        try {
            assertThat(get(handled, "/orders")).isEqualTo("[]");
        } finally {
            handled.getInterceptors().remove(1);
        }

        assertEnded(HOST, Outcome.IGNORED);
    }
}
