package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.Outcome;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeepRefusalsIT extends OnDefaults {

    @BeforeEach
    void refuseTheInnerResource() {
        sentinel.rules().load(FlowRule.rate("inner", 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/deep", "/deep?how=wrapped", "/deep?how=writer", "/fn/deep", "/async/callable"})
    void getTheSameRefusalDespiteACatchAllAndAreNoFailure(String path) {
        HttpResponse<String> refused = get(path);

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body())
                .startsWith("{")
                .contains("Blocked by Sentinel")
                .endsWith("}");
        assertThat(header(refused, "Cache-Control")).isEqualTo("no-store");
        assertCounts(URI.create(path).getPath(), 1, 0, 0);
    }

    @Test
    void theHeadersOfTheBodyThatWasNeverSentAreDroppedAndTheRestStay() {
        HttpResponse<String> refused = get("/deep?how=download");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().map()).doesNotContainKeys("content-disposition", "content-encoding");
        assertThat(refused.headers().allValues("Set-Cookie")).containsExactly("first=1", "second=2");
    }

    @Test
    void soDoesOneFromAFilter() {
        HttpResponse<String> refused = get("/hello", "X-Filter", "guard");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body()).contains("Blocked by Sentinel");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/async/unhandled", "/async/task?fail=true", "/async/task?fail=false"})
    void soDoesOneFromAFilterAfterAsyncWorkHasBegun(String path) {
        HttpResponse<String> refused = get(path, "X-Filter", "guard-afterwards");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body()).contains("Blocked by Sentinel").endsWith("}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/picky", "/picky?wrap=true"})
    void aHandlerForTheTypeWinsEvenBehindACatchAll(String path) {
        HttpResponse<String> refused = get(path);

        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.body()).isEqualTo("advice: inner");
        assertCounts("/picky", 1, 0, 0);
    }

    @Test
    void soDoesOneInTheController() {
        sentinel.rules().load(AuthorityRule.allow("inner", "billing"));

        assertThat(get("/picky").body()).isEqualTo("controller: inner");
    }

    @Test
    void aHandlerForAnotherKindDoesNot() {
        sentinel.rules()
                .load(ParamFlowRule.rate("/picky", 0, Duration.ofSeconds(1)).per(GatewayParamFlowItem.clientAddress()));
        assertThat(status("/picky")).isEqualTo(429);

        sentinel.rules().load(DegradeRule.errorCount("inner", 0).measuredOver(Duration.ofSeconds(1), 1));
        sentinel.entry("inner").end(Outcome.FAILURE);
        assertThat(status("/picky")).isEqualTo(429);
    }

    @Test
    void aStatusThatTheApplicationChoseIsKept() {
        assertThat(status("/deep?how=translated")).isEqualTo(409);
    }
}
