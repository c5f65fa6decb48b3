package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.DegradeRule;
import io.sentinel.spi.CircuitBreaker;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailuresIT extends OnDefaults {

    @Test
    void aBreakerOpensOnExceptionsThatAdviceHandles() {
        sentinel.rules().load(DegradeRule.errorCount("/boom", 2));

        assertThat(IntStream.range(0, 10).map(i -> status("/boom")))
                .containsExactly(500, 500, 500, 500, 500, 429, 429, 429, 429, 429);
        HttpResponse<String> refused = get("/boom");
        assertThat(refused.body()).contains("\"kind\":\"degrade\"");
        assertThat(header(refused, "Retry-After")).isNull();

        time.advance(Duration.ofSeconds(10));
        assertThat(List.of(status("/boom?kind=none"), status("/boom?kind=none")))
                .containsOnly(200);
    }

    @Test
    void twoBreakersOnARouteBothClose() {
        sentinel.rules()
                .load(
                        DegradeRule.errorCount("/boom", 2).openFor(Duration.ofSeconds(10)),
                        DegradeRule.errorRatio("/boom", 0.5).openFor(Duration.ofSeconds(20)));
        assertThat(IntStream.range(0, 5).map(i -> status("/boom"))).containsOnly(500);

        time.advance(Duration.ofSeconds(11));
        assertThat(status("/boom?kind=none")).isEqualTo(429);
        time.advance(Duration.ofSeconds(10));
        assertThat(status("/boom?kind=none")).isEqualTo(200);

        assertThat(sentinel.breakers("/boom"))
                .extracting(CircuitBreaker::currentState)
                .containsExactly(CircuitBreaker.State.CLOSED, CircuitBreaker.State.CLOSED);
    }

    @ParameterizedTest
    @CsvSource({"200, 0", "404, 0", "499, 0", "500, 1", "503, 1"})
    void theStatusDecides(int status, int failed) {
        assertThat(status("/status/" + status)).isEqualTo(status);
        assertCounts("/status/{status}", 1, 1, failed);
    }

    @Test
    void anExceptionThatMeans404IsNoFailure() {
        assertThat(status("/boom?kind=missing")).isEqualTo(404);
        assertCounts("/boom", 1, 1, 0);
    }

    @Test
    void anExceptionThatAFilterTurnsInto403IsNoFailure() {
        assertThat(status("/boom?kind=unhandled", "X-Filter", "security")).isEqualTo(403);
        assertCounts("/boom", 1, 1, 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"midway", "upstream"})
    void aFailureThatTheStatusMayHideStillCounts(String kind) {
        get("/boom?kind=" + kind);
        assertCounts("/boom", 1, 1, 1);
    }
}
