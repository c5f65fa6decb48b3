package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.UrlCleaner;
import io.sentinel.spring.webmvc.RequestOriginParser;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Every setting changed and every callback declared, on one request thread and one async thread. */
@SpringBootTest(
        classes = {Shop.class, CustomisedIT.Callbacks.class},
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "server.servlet.context-path=/shop",
            "server.forward-headers-strategy=framework",
            "server.tomcat.threads.max=1",
            "server.tomcat.threads.min-spare=1",
            "spring.task.execution.pool.core-size=1",
            "spring.web.resources.add-mappings=false",
            "management.endpoints.web.base-path=/ops",
            "management.endpoints.web.path-mapping.health=ok",
            "management.endpoint.health.probes.enabled=true",
            "management.endpoint.health.probes.add-additional-paths=true",
            "spring.cloud.sentinel.http-method-specify=true",
            "spring.cloud.sentinel.web-context-unify=false",
            "spring.cloud.sentinel.http.status.param-flow=402",
            "spring.cloud.sentinel.http.status.system=503",
            "spring.cloud.sentinel.http.rate-limit-headers=true"
        })
@ExtendWith(OutputCaptureExtension.class)
class CustomisedIT extends OverHttp {

    @Configuration(proxyBeanMethods = false)
    static class Callbacks {

        /** Its parameter would close a cycle if the handler mapping needed the cleaner in order to be made. */
        @Bean
        UrlCleaner cleaner(RequestMappingHandlerMapping requestMappingHandlerMapping) {
            return url -> {
                if (url.equals("/odd")) {
                    throw new IllegalStateException("cleaner");
                }
                return url.startsWith("/free") ? "" : url.replaceFirst("^/v\\d", "");
            };
        }

        @Bean
        RequestOriginParser parser() {
            return request -> {
                if (request.getRequestURI().endsWith("/odd")) {
                    throw new NoClassDefFoundError("parser");
                }
                return request.getHeader("X-Tenant");
            };
        }

        @Bean
        HttpFailureJudge judge() {
            return HttpFailureJudge.byStatus()
                    .ignoring(Shop.OutOfStock.class)
                    .failingWhen(result -> result.body() instanceof Shop.Reply reply && reply.code() != 0)
                    .failingWhen(result -> {
                        if (result.resource().endsWith("/odd")) {
                            throw new IllegalStateException("judge");
                        }
                        return false;
                    })
                    .failingWhen(result -> result.status() == 408);
        }
    }

    @Test
    void namesCarryTheMethodAndTheContextPath() {
        sentinel.rules().load(FlowRule.rate("POST:/shop/items", 1));

        assertThat(send("POST", "/shop/v1/items", "", "X-Tenant", "acme").body())
                .isEqualTo("POST:/shop/items POST:/shop/items acme");
        assertThat(send("POST", "/shop/v2/items", "").statusCode()).isEqualTo(429);
        assertThat(status("/shop/v2/items")).isEqualTo(200);
    }

    @Test
    void noSpellingOfTheContextPathGetsRoundARule() {
        sentinel.rules().load(FlowRule.rate("GET:/shop/hello", 0));

        // On other containers Spring itself fails on these two, before it looks for a route.
        assertThat(List.of(status("/%73hop/hello"), status("/shop;v=1/hello"))).containsOnly(ON_TOMCAT ? 429 : 500);
        assertThat(status("/shop/hello", "X-Forwarded-Prefix", "/other")).isEqualTo(429);
    }

    @Test
    void headCountsAsGetUnlessItHasItsOwnHandler() {
        sentinel.rules().load(FlowRule.rate("GET:/shop/hello", 0), FlowRule.rate("HEAD:/shop/peek", 0));

        assertThat(Stream.of("/shop/hello", "/shop/peek")
                        .map(path -> send("HEAD", path, "").statusCode()))
                .containsOnly(429);
    }

    @Test
    void madeUpMethodsShareOneName() {
        send("FOO", "/shop/hello", "");
        send("BAR", "/shop/hello", "");

        assertCounts("OTHER:/shop/hello", 2, 2, 0);
    }

    @Test
    void requestsWithoutARouteShareOneNameWithoutTheResourceHandlerToo() {
        sentinel.rules().load(FlowRule.rate("GET:/shop/**", 2));

        assertThat(Stream.of("1", "2", "3").map(id -> status("/shop/nope/" + id)))
                .containsExactly(404, 404, 429);
        assertCounts("GET:/shop/**", 2, 2, 0);
    }

    @Test
    void theErrorPageIsNotLimited() {
        sentinel.rules().load(SystemRule.rate(1));

        assertThat(status("/shop/boom?kind=missing")).isEqualTo(404);
        assertCounts("GET:/shop/boom", 1, 1, 0);
        assertThat(sentinel.statistics().inbound().lastMinute().refused()).isZero();
    }

    @Test
    void anEmptyCleanedNameIsUnguardedButWhatItForwardsToIsNot() {
        sentinel.rules().load(SystemRule.rate(0));

        assertThat(get("/shop/free").body()).isEqualTo("none");
        assertThat(status("/shop/free/forward")).isEqualTo(503);
        assertThat(counts("GET:/shop/b").refused()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/ops/ok", "/ops/ok/liveness", "/livez", "/readyz"})
    void probesAreNeverRefusedWhereverTheyAre(String path) {
        sentinel.rules().load(SystemRule.rate(0));

        assertThat(List.of(status("/shop" + path), status("/shop/hello"))).containsExactly(200, 503);
    }

    @Test
    void theForwardedHeaderSettingDecidesTheAddress() {
        sentinel.rules()
                .load(ParamFlowRule.rate("GET:/shop/hello", 1, Duration.ofMinutes(1))
                        .per(GatewayParamFlowItem.clientAddress()));

        assertThat(Stream.of("192.0.2.1", "192.0.2.2").map(ip -> status("/shop/hello", "X-Forwarded-For", ip)))
                .containsOnly(200);
        time.advance(Duration.ofMillis(500));
        HttpResponse<String> refused = get("/shop/hello", "X-Forwarded-For", "192.0.2.1");
        assertThat(refused.statusCode()).isEqualTo(402);
        assertThat(header(refused, "RateLimit-Policy")).isEqualTo("\"param-flow\";q=1;w=60");
        assertThat(header(refused, "RateLimit")).isEqualTo("\"param-flow\";r=0;t=60");
    }

    @Test
    void businessExceptionsNeitherOpenABreakerNorHoldItsProbe() {
        sentinel.rules().load(DegradeRule.errorCount("GET:/shop/boom", 2).measuredOver(Duration.ofSeconds(1), 1));

        assertThat(IntStream.range(0, 10).map(i -> status("/shop/boom?kind=business")))
                .containsOnly(500);
        assertThat(IntStream.range(0, 4).map(i -> status("/shop/boom"))).containsExactly(500, 500, 500, 429);

        time.advance(Duration.ofSeconds(10));
        assertThat(Stream.of("business", "none", "none").map(kind -> status("/shop/boom?kind=" + kind)))
                .containsExactly(500, 200, 200);
        assertThat(sentinel.breakers("GET:/shop/boom").get(0).currentState()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/shop/reply/", "/shop/fn/reply/"})
    void anErrorCodeInABodyCanBeAFailure(String route) {
        assertThat(List.of(status(route + 0), status(route + 7))).containsOnly(200);
        assertCounts("GET:" + route + "{code}", 2, 2, 1);
    }

    @Test
    void soCanAnyStatus() {
        status("/shop/status/408");
        assertCounts("GET:/shop/status/{status}", 1, 1, 1);
    }

    @Test
    void callbacksThatThrowBreakNothingAndAreLoggedOnce(CapturedOutput log) {
        assertThat(List.of(status("/shop/odd"), status("/shop/odd"), status("/shop/odd")))
                .containsOnly(200);

        assertCounts("GET:/shop/odd", 3, 3, 0);
        assertThat(log.getAll())
                .containsOnlyOnce("The UrlCleaner failed")
                .containsOnlyOnce("The RequestOriginParser failed")
                .containsOnlyOnce("The HttpFailureJudge failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/shop/leak", "/shop/free/leak", "/shop/boom?kind=unhandled", "/shop/async/callable"})
    void nothingReachesTheThreadsNextRequest(String path) {
        get(path, "X-Tenant", "acme", "X-Filter", "context");

        assertThat(get("/shop/free").body()).isEqualTo("none");
    }

    @Test
    void norTheExecutorsNextTask(@Autowired AsyncTaskExecutor applicationTaskExecutor) throws Exception {
        assertThat(get("/shop/async/callable", "X-Tenant", "acme").body()).endsWith("acme");

        assertThat(applicationTaskExecutor.submit(Routes::whoAmI).get()).isEqualTo("none");
    }
}
