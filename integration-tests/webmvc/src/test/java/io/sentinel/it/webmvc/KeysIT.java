package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SentinelGatewayConstants;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysIT extends OnDefaults {

    private void oneADayPer(String resource, GatewayParamFlowItem part) {
        sentinel.rules()
                .load(ParamFlowRule.rate(resource, 1, Duration.ofDays(1)).per(part));
    }

    @Test
    void aHundredADayPerApiKeyFromYamlAlone() {
        assertThat(IntStream.range(0, 100).map(i -> status("/keyed", "X-Api-Key", "a")))
                .containsOnly(200);
        time.advance(Duration.ofHours(23).plusMillis(1));

        HttpResponse<String> refused = get("/keyed", "X-Api-Key", "a");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(header(refused, "Retry-After")).isEqualTo("3600");
        assertThat(status("/keyed", "X-Api-Key", "b")).isEqualTo(200);

        time.advance(Duration.ofHours(1));
        assertThat(status("/keyed", "X-Api-Key", "a")).isEqualTo(200);
    }

    @Test
    void byAddressWhateverTheClientClaims() {
        oneADayPer("/hello", GatewayParamFlowItem.clientAddress());

        assertThat(status("/hello", "X-Forwarded-For", "192.0.2.1")).isEqualTo(200);
        assertThat(status("/hello", "X-Forwarded-For", "192.0.2.2")).isEqualTo(429);
    }

    @Test
    void byHostWhateverItsCaseOrPort() throws IOException {
        oneADayPer(
                "/hello",
                new GatewayParamFlowItem().setParseStrategy(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HOST));

        assertThat(List.of(
                        rawStatus("/hello", "a.test"), rawStatus("/hello", "A.test:81"), rawStatus("/hello", "b.test")))
                .containsExactly(200, 429, 200);
    }

    @Test
    void byHeader() {
        oneADayPer("/hello", GatewayParamFlowItem.header("X-Key"));

        assertThat(List.of(
                        status("/hello", "X-Key", "a"), status("/hello", "x-key", "a"), status("/hello", "X-Key", "b")))
                .containsExactly(200, 429, 200);
        assertThat(List.of(status("/hello"), status("/hello")))
                .as("without the header, by address")
                .containsExactly(200, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"key=a+b", "key=%61%20b", "%6Bey=a+b", "x&key=a+b&key=c"})
    void byQueryParameterHoweverItIsSpelt(String query) throws IOException {
        oneADayPer("/hello", GatewayParamFlowItem.queryParameter("key"));

        assertThat(status("/hello?key=a%20b")).isEqualTo(200);
        assertThat(rawStatus("/hello?" + query, "localhost")).isEqualTo(429);
        assertThat(status("/hello?key=c")).isEqualTo(200);
    }

    @Test
    void aBrokenEscapeIsNoWayRoundALimit() throws IOException {
        oneADayPer("/hello", GatewayParamFlowItem.queryParameter("key"));
        assertThat(status("/hello?key=a")).isEqualTo(200);

        // Undertow rejects the request itself.
        assertThat(rawStatus("/hello?key=%zz&key=a", "localhost"))
                .isEqualTo("undertow".equals(System.getProperty("container")) ? 400 : 429);
    }

    @Test
    void leavesAFormBodyForTheApplicationToRead() {
        oneADayPer("/raw", GatewayParamFlowItem.queryParameter("key"));
        String[] form = {"Content-Type", "application/x-www-form-urlencoded"};

        assertThat(send("POST", "/raw?key=a", "z=%31&key=b", form).body()).isEqualTo("z=%31&key=b");
        assertThat(send("POST", "/raw?key=a", "key=c", form).statusCode()).isEqualTo(429);
    }

    @Test
    void byCookie() {
        oneADayPer("/hello", GatewayParamFlowItem.cookie("id"));

        assertThat(Stream.of("id=a", "x=1; id=a", "id=b").map(cookie -> status("/hello", "Cookie", cookie)))
                .containsExactly(200, 429, 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/orders/", "/fn/users/"})
    void byPathVariable(String route) {
        oneADayPer(route + "{id}", GatewayParamFlowItem.pathVariable("id"));

        assertThat(Stream.of("1", "%31", "2").map(id -> status(route + id))).containsExactly(200, 429, 200);
    }
}
