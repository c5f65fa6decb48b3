package io.sentinel.it.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SystemRule;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.http.server.reactive.MockServerHttpResponse;

@OnDefaults
class RoutesIT extends Calls {

    @ParameterizedTest
    @ValueSource(strings = {"/users/", "/fn/users/"})
    void everyIdSharesItsPatternsLimit(String prefix) {
        status(prefix + "warm");
        time.advance(Duration.ofMinutes(2));
        sentinel.rules().load(FlowRule.rate(prefix + "{id}", 5), FlowRule.rate("/ping", 0));
        Set<String> before = Set.copyOf(sentinel.statistics().names());

        long admitted = IntStream.range(0, 200)
                .filter(id -> start("GET", prefix + id).join().statusCode() == 200)
                .count();

        assertThat(admitted).isEqualTo(5);
        assertThat(sentinel.statistics().names()).isSubsetOf(before);
        assertThat(status("/ping")).isEqualTo(429);
    }

    /** The requests skip the socket, which would take most of the time. */
    @ParameterizedTest
    @ValueSource(strings = {"/users/", "/fn/users/"})
    void thousandsOfIdsAreOneResource(String prefix, @Autowired HttpHandler application) {
        sentinel.rules().load(FlowRule.rate(prefix + "{id}", 6_995), FlowRule.rate("/ping", 0));

        long admitted = IntStream.range(0, 7_000)
                .filter(id -> {
                    MockServerHttpResponse response = new MockServerHttpResponse();
                    application
                            .handle(MockServerHttpRequest.get(prefix + id).build(), response)
                            .block(Duration.ofSeconds(30));
                    return response.getStatusCode() != HttpStatus.TOO_MANY_REQUESTS;
                })
                .count();

        assertThat(admitted).isEqualTo(6_995);
        assertThat(sentinel.statistics().names())
                .filteredOn(name -> name.startsWith(prefix))
                .containsExactly(prefix + "{id}");
        assertThat(status("/ping")).isEqualTo(429);
    }

    @ParameterizedTest
    @CsvSource({"/users/1,/users/{id}", "/fn/users/1,/fn/users/{id}"})
    void aRefusalIsAProblemWithATimeToRetry(String path, String resource) {
        sentinel.rules().load(FlowRule.rate(resource, 1));
        status(path);

        HttpResponse<String> refused = send("GET", path, "Accept", "text/html");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(refused.headers().firstValue("Retry-After")).hasValue("1");
        assertThat(refused.body()).contains("\"detail\":\"Blocked by Sentinel\",\"kind\":\"flow\"");
    }

    @Test
    void requestsWithoutARouteShareOneName() {
        sentinel.rules().load(FlowRule.rate("/**", 2));

        assertThat(status("/nowhere")).isEqualTo(404);
        assertThat(send("DELETE", "/ping").statusCode()).isEqualTo(405);
        assertThat(send("DELETE", "/ping").statusCode()).isEqualTo(429);
        assertThat(status("/elsewhere")).isEqualTo(429);
        assertThat(counts("/**")).containsExactly(2L, 2L, 2L, 0L);
    }

    @Test
    void probesAndPreflightsAreNeverRefused() {
        sentinel.rules().load(SystemRule.rate(0));

        assertThat(status("/ping")).isEqualTo(429);
        assertThat(status("/actuator/health")).isEqualTo(200);
        assertThat(status("/actuator")).isEqualTo(200);
        send("OPTIONS", "/ping", "Origin", "http://shop.test", "Access-Control-Request-Method", "GET");
        assertThat(sentinel.statistics().inbound().lastMinute().refused()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "/status/404, /status/{code}, 404, 0",
        "/status/503, /status/{code}, 503, 1",
        "/boom,       /boom,          500, 1",
        "/bad,        /bad,           400, 0",
        "/fn/boom,    /fn/boom,       500, 1",
        "/fn/missing, /fn/missing,    410, 0"
    })
    void theFinalStatusDecides(String path, String resource, int status, long failed) {
        assertThat(status(path)).isEqualTo(status);
        assertThat(counts(resource)).containsExactly(1L, 0L, 1L, failed);
    }

    @Test
    void aStreamThatBreaksAfterItsStatusIsAFailure() throws IOException {
        try (Socket client = openGet("/cut-short", "shop")) {
            assertThat(statusOf(client)).isEqualTo("200");
            eventually(() -> assertThat(counts("/cut-short")).containsExactly(1L, 0L, 1L, 1L));
        }
    }

    @Test
    void aFilterThatRetriesIsChargedOnce() {
        assertThat(status("/fn/boom", "X-Door", "retry")).isEqualTo(500);
        assertThat(counts("/fn/boom")).containsExactly(1L, 0L, 1L, 1L);
    }

    @Test
    void rulesHoldBehindAFilterThatDropsReactorsContext() {
        sentinel.rules().load(FlowRule.rate("/ping", 1));

        assertThat(status("/ping", "X-Door", "forget")).isEqualTo(200);
        assertThat(status("/ping", "X-Door", "forget")).isEqualTo(429);
        assertThat(counts("/ping")).containsExactly(1L, 1L, 1L, 0L);
    }

    @Test
    void theHeaderNamesTheOrigin() {
        sentinel.rules().load(AuthorityRule.allow("/ping", "app"));

        assertThat(status("/ping", "X-Caller", "app")).isEqualTo(200);
        assertThat(status("/ping", "X-Caller", "other")).isEqualTo(403);
        assertThat(status("/ping")).isEqualTo(403);
    }

    @Test
    void aContextThatAFilterEnteredIsKept() {
        sentinel.rules().load(AuthorityRule.allow("/price", "porter"), AuthorityRule.allow("price", "porter"));

        assertThat(status("/price", "X-Door", "enter", "X-Caller", "app")).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "2, X-Key, /users/1,       /users/1,          /users/1,       X-Key,  a,     b",
        "4, key,   /users/1,       /users/1,          /users/1,       Cookie, key=a, key=b",
        "3, key,   /users/1?key=a, /users/1?k%65y=%61, /users/1?key=b, X-Any,  a,     a",
        "3, key,   /users/1?key,   /users/1?key=,     /users/1?key=b, X-Any,  a,     a",
        "5, id,    /users/a,       /users/%61,        /users/b,       X-Any,  a,     a",
        "5, id,    /fn/users/a,    /fn/users/%61,     /fn/users/b,    X-Any,  a,     a"
    })
    void eachKeyHasItsOwnQuota(
            int part, String name, String first, String same, String other, String header, String own, String others) {
        limitEach(first.startsWith("/fn") ? "/fn/users/{id}" : "/users/{id}", part, name);

        assertThat(status(first, header, own)).isEqualTo(200);
        assertThat(status(same, header, own)).isEqualTo(429);
        assertThat(status(other, header, others)).isEqualTo(200);
    }

    @Test
    void aClientCannotChooseItsAddress() {
        limitEach("/ping", 0, null);

        assertThat(status("/ping", "X-Forwarded-For", "first")).isEqualTo(200);
        assertThat(status("/ping", "X-Forwarded-For", "second")).isEqualTo(429);
    }

    @Test
    void aHostIsOneKeyHoweverItIsSpelt() throws IOException {
        limitEach("/ping", 1, null);
        List<String> statuses = new ArrayList<>();

        for (String host : List.of("shop.test", "SHOP.test:81", "my_shop.test", "My_Shop.test:81")) {
            try (Socket client = openGet("/ping", host)) {
                statuses.add(statusOf(client));
            }
        }

        assertThat(statuses).containsExactly("200", "429", "200", "429");
    }

    private void limitEach(String resource, int part, String name) {
        sentinel.rules()
                .load(ParamFlowRule.rate(resource, 1, Duration.ofMinutes(1))
                        .per(new GatewayParamFlowItem().setParseStrategy(part).setFieldName(name)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/two", "/fn/two"})
    void aHandlerWithAndWithoutALastSlashHasOneLimit(String path) {
        sentinel.rules().load(FlowRule.rate(path, 1));

        assertThat(status(path + "/")).isEqualTo(200);
        assertThat(status(path)).isEqualTo(429);
        assertThat(status(path + "/")).isEqualTo(429);
    }

    @Test
    void aResetFromElsewhereInMidResponseIsAFailure() throws IOException {
        try (Socket client = openGet("/reset-onward", "x")) {
            eventually(() -> assertThat(counts("/reset-onward")).containsExactly(1L, 0L, 1L, 1L));
        }
    }
}
