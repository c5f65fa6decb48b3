package io.sentinel.it.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.FlowException;
import io.sentinel.metric.Counts;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BreakerFilterIT extends OverHttp {

    @ParameterizedTest
    @ValueSource(strings = {"500", "404", "hang-up"})
    void aListedStatusOrAnErrorGoesToTheFallbackAndOpensTheBreaker(String action) {
        assertThat(get("/stock/" + action))
                .extracting(Answer::status, Answer::body)
                .containsExactly(200, "fallback");
        assertThat(get("/stock/200").body()).isEqualTo("fallback");

        time.advance(Duration.ofSeconds(10));
        assertThat(get("/stock/200").body()).isEqualTo("upstream");
    }

    @Test
    void aStatusThatIsNotListedPassesThrough() {
        assertThat(status("/stock/503")).isEqualTo(503);
        assertThat(get("/stock/200").body()).isEqualTo("upstream");
    }

    @ParameterizedTest
    @CsvSource({"503,3,1", "refusing,1,0"})
    void aRefusalByTheBackendIsNeitherRetriedNorAFailure(String action, int requests, long failed) {
        int before = Upstream.REQUESTS.get();

        assertThat(get("/retrying/" + action).body()).isEqualTo("fallback");

        assertThat(Upstream.REQUESTS.get() - before).isEqualTo(requests);
        assertThat(counts("retrying-backend").failed()).isEqualTo(failed);
        assertThat(counts("retrying").completed()).isOne();
    }

    @Test
    void aRefusalByTheBackendWithAStatusThatIsNotListedIsNoSuccess() {
        assertThat(status("/stock/refusing")).isEqualTo(503);

        assertThat(counts("stock-backend"))
                .extracting(Counts::passed, Counts::completed)
                .containsExactly(1L, 0L);
    }

    @Test
    void aFallbackIsNotChargedAgain() {
        engine.rules()
                .load(
                        SystemRule.rate(2),
                        Edge.group("everything", "/**"),
                        FlowRule.rate("stock-backend", 0),
                        FlowRule.rate("prices-backend", 0));

        assertThat(get("/stock/200").body()).isEqualTo("fallback");
        assertThat(get("/prices/200").body()).isEqualTo("after " + FlowException.class.getName());

        assertThat(engine.statistics().inbound().lastMinute().passed()).isEqualTo(2);
        assertThat(Stream.of("stock", "prices", "everything", "/fallback", "cached")
                        .map(resource -> counts(resource).passed()))
                .containsExactly(1L, 1L, 2L, 0L, 0L);
    }

    @Test
    void aFilterWithoutANameHasAResourceApartFromItsRoute() {
        assertThat(status("/unnamed/500")).isEqualTo(500);
        assertThat(status("/unnamed/200")).isEqualTo(429);
        assertThat(counts("unnamed"))
                .extracting(Counts::passed, Counts::completed)
                .containsExactly(2L, 1L);
        assertThat(counts("circuit-breaker:unnamed").refused()).isOne();

        time.advance(Duration.ofSeconds(10));
        assertThat(status("/unnamed/200")).isEqualTo(200);
    }

    @Test
    void errorsAreResumedAndRefusalsAreNot() {
        assertThat(status("/optional/hang-up")).isEqualTo(200);

        engine.rules().load(FlowRule.rate("optional-backend", 0));
        assertThat(status("/optional/200")).isEqualTo(429);
    }
}
