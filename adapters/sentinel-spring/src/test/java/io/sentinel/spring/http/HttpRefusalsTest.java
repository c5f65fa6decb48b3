package io.sentinel.spring.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.block.BlockException;
import io.sentinel.block.DegradeException;
import io.sentinel.block.FlowException;
import io.sentinel.block.ParamFlowException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpRefusalsTest {

    private final HttpRefusals plain = new HttpRefusals(Map.of(), false);
    private final HttpRefusals telling = new HttpRefusals(Map.of(), true);

    @ParameterizedTest
    @CsvSource({"0,", "1, 1", "999999999, 1", "1000000000, 1", "1000000001, 2", "86400000000000, 86400"})
    void retryAfterIsWholeSecondsRoundedUp(long nanos, String header) {
        HttpRefusal refusal = plain.responseTo(new FlowException("r", FlowRule.rate("r", 1), nanos));

        assertThat(refusal.headers().get("Retry-After")).isEqualTo(header);
    }

    @Test
    void saysNothingOfTheResourceTheValueOrTheLimit() {
        ParamFlowRule rule =
                ParamFlowRule.rate("/secret", 77, Duration.ofDays(1)).perArgument(0);

        assertThat(plain.responseTo(new ParamFlowException("/secret", "key-1", rule, 0)))
                .isEqualTo(new HttpRefusal(
                        429,
                        Map.of(
                                "Content-Type",
                                "application/problem+json",
                                "Cache-Control",
                                "no-store",
                                "Sentinel-Refusal",
                                "param-flow"),
                        "{\"type\":\"about:blank\",\"title\":\"Too Many Requests\",\"status\":429,"
                                + "\"detail\":\"Blocked by Sentinel\",\"kind\":\"param-flow\"}"));
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 599})
    void takesAnyErrorStatus(int status) {
        HttpRefusals refusals = new HttpRefusals(Map.of(BlockException.Kind.FLOW, status), false);

        assertThat(refusals.responseTo(new FlowException("r")).status()).isEqualTo(status);
        assertThat(refusals.responseTo(new DegradeException("r")).status()).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(ints = {399, 600})
    void rejectsOtherStatuses(int status) {
        assertThatThrownBy(() -> new HttpRefusals(Map.of(BlockException.Kind.SYSTEM, status), false))
                .hasMessage("The status for system refusals is " + status + "; use 400 to 599");
    }

    @ParameterizedTest
    @CsvSource({"20, 1, q=20;w=1", "100, 86400, q=100;w=86400", "0.5, 1, q=1;w=2", "1.5, 1, q=1;w=1", "0, 1, q=0;w=1"})
    void statesARateInWholeNumbers(double count, int seconds, String policy) {
        FlowRule rule = FlowRule.rate("r", count, Duration.ofSeconds(seconds));

        assertThat(telling.responseTo(new FlowException("r", rule, 1)).headers())
                .containsEntry("RateLimit-Policy", "\"flow\";" + policy)
                .containsEntry("RateLimit", "\"flow\";r=0;t=1");
    }

    @Test
    void statesAConcurrencyLimitInItsOwnUnit() {
        assertThat(telling.responseTo(new FlowException("r", FlowRule.concurrency("r", 4), 0))
                        .headers())
                .containsEntry("RateLimit-Policy", "\"flow\";q=4;qu=\"concurrent-requests\"")
                .containsEntry("RateLimit", "\"flow\";r=0");
    }

    @ParameterizedTest
    @CsvSource({"gold, 500", "tin, 5"})
    void statesTheQuotaOfTheValueThatWasRefused(String value, int quota) {
        ParamFlowRule rule =
                ParamFlowRule.rate("r", 5, Duration.ofMinutes(1)).perArgument(0).except("gold", 500);

        assertThat(telling.responseTo(new ParamFlowException("r", value, rule, 0))
                        .headers())
                .containsEntry("RateLimit-Policy", "\"param-flow\";q=" + quota + ";w=60");
    }

    @Test
    void statesNoQuotaWhereTheCallerHasNone() {
        assertThat(List.of(
                        new SystemBlockException("r", "qps"),
                        new FlowException("r"),
                        new FlowException("r", FlowRule.rate("r", 5).yieldingTo("other"), 1),
                        new DegradeException("r", DegradeRule.errorCount("r", 3), 1)))
                .allSatisfy(refusal -> assertThat(telling.responseTo(refusal).headers())
                        .doesNotContainKeys("RateLimit", "RateLimit-Policy"));
    }

    @ParameterizedTest
    @CsvSource({"FLOW, 20", "PARAM_FLOW, 20", "SYSTEM, 20", "DEGRADE,", "AUTHORITY,", "CUSTOM,"})
    void onlyRateRulesSendRetryAfter(BlockException.Kind kind, String header) {
        HttpRefusal refusal = plain.responseTo(BlockException.remote(kind, "r", Duration.ofSeconds(20)));

        assertThat(refusal.headers().get("Retry-After")).isEqualTo(header);
    }
}
