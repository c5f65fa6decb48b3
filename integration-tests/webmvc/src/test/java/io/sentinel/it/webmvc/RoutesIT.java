package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.metric.Counts;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import jakarta.servlet.ServletContext;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

class RoutesIT extends OnDefaults {

    @Test
    void refusesPastTheLimitWithAProblem() {
        sentinel.rules().load(FlowRule.rate("/orders/{id}", 2, Duration.ofMinutes(1)));

        assertThat(List.of(status("/orders/1"), status("/orders/2"))).containsOnly(200);
        time.advance(Duration.ofMillis(20_500));
        HttpResponse<String> refused = get("/orders/3", "Accept", "text/html");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(header(refused, "Content-Type")).isEqualTo("application/problem+json");
        assertThat(header(refused, "Retry-After")).isEqualTo("40");
        assertThat(header(refused, "RateLimit")).isNull();
        assertThat(refused.body())
                .isEqualTo("{\"type\":\"about:blank\",\"title\":\"Too Many Requests\",\"status\":429,"
                        + "\"detail\":\"Blocked by Sentinel\",\"kind\":\"flow\"}");
        time.advance(Duration.ofSeconds(40));
        assertThat(status("/orders/4")).isEqualTo(200);
    }

    @Test
    void namesFunctionalRoutesByTheirWholePattern() {
        sentinel.rules().load(FlowRule.rate("/fn/users/{id}", 1));

        assertThat(List.of(status("/fn/users/1"), status("/fn/users/2"))).containsExactly(200, 429);
    }

    @Test
    void requestsWithoutARouteShareOneName() {
        sentinel.rules().load(FlowRule.rate("/**", 3));

        assertThat(List.of(status("/nope/1"), status("/nope/2"), status("/raw")))
                .containsExactly(404, 404, 405);
        assertCounts("/**", 3, 3, 0);
        assertThat(List.of(status("/nope/3"), status("/raw"))).containsOnly(429);
    }

    @Test
    void takesTheOriginFromAHeader() {
        sentinel.rules().load(AuthorityRule.allow("/hello", "billing"));

        assertThat(get("/hello", "X-Caller", "billing").body()).isEqualTo("sentinel_spring_web_context /hello billing");
        assertThat(List.of(status("/hello", "X-Caller", "ads"), status("/hello")))
                .containsOnly(403);
    }

    @Test
    void keepsAContextThatAFilterEntered() {
        assertThat(get("/hello", "X-Filter", "context").body()).isEqualTo("from-filter from-filter tenant");
    }

    @Test
    void aChainRuleLimitsOnlyItsEntrance() {
        sentinel.rules().load(FlowRule.rate("inner", 0).enteredThrough("/deep"));

        assertThat(List.of(status("/deep"), status("/deep2"))).containsExactly(429, 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a", "/include"})
    void aForwardOrIncludeIsNotChargedAgain(String path) {
        sentinel.rules().load(FlowRule.rate(path, 1), FlowRule.rate("/b", 0));

        HttpResponse<String> response = get(path);

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.body()).contains(path);
        assertCounts(path, 1, 1, 0);
        assertThat(counts("/b")).isEqualTo(Counts.ZERO);
    }

    @Test
    void theErrorPageIsNotLimited() {
        sentinel.rules().load(FlowRule.rate("/error", 0), SystemRule.rate(1));

        HttpResponse<String> response = get("/boom?kind=unhandled");

        assertThat(response.statusCode()).isEqualTo(500);
        assertThat(response.body()).contains("Internal Server Error");
        assertCounts("/boom", 1, 1, 1);
        assertThat(counts("/error")).isEqualTo(Counts.ZERO);
    }

    @Test
    void aPreflightIsFreeAndABrowserCanReadTheRefusal() {
        sentinel.rules().load(SystemRule.rate(0));
        String origin = "http://localhost:1";

        assertThat(send("OPTIONS", "/cors", "", "Origin", origin, "Access-Control-Request-Method", "POST")
                        .statusCode())
                .isEqualTo(200);
        HttpResponse<String> refused = send("POST", "/cors", "", "Origin", origin);
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(header(refused, "Access-Control-Allow-Origin")).isEqualTo("*");
    }

    @Test
    void healthIsNeverRefused() {
        sentinel.rules().load(SystemRule.rate(0));

        assertThat(List.of(status("/actuator/health"), status("/hello"))).containsExactly(200, 429);
    }

    @Test
    void aRequestThatQueuesIsTimedFromItsAdmission() {
        sentinel.rules().load(FlowRule.rate("/hello", 10).queueing(Duration.ofSeconds(1)));
        long before = time.nanoTime();

        assertThat(List.of(status("/hello"), status("/hello"), status("/hello")))
                .containsOnly(200);

        assertThat(Duration.ofNanos(time.nanoTime() - before)).isEqualTo(Duration.ofMillis(200));
        assertThat(counts("/hello").averageLatency()).isZero();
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
    void theServerIsTheContainerThatTheBuildAskedFor(@Autowired ServletContext servlets) {
        assertThat(servlets.getServerInfo()).containsIgnoringCase(System.getProperty("container", "tomcat"));
    }
}
