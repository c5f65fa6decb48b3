package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.rule.SystemRule;
import io.sentinel.time.ManualTimeSource;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** What a servlet application on autopilot takes from its caller, and tells it. */
@SpringBootTest(
        classes = DeadlinesIT.Middle.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "server.address=127.0.0.1",
            "spring.cloud.sentinel.autopilot.enabled=true",
            "spring.cloud.sentinel.autopilot.deadline=2s"
        })
class DeadlinesIT extends OverHttp {

    @EnableAutoConfiguration
    @RestController
    static class Middle {

        private final ObjectProvider<Sentinel> sentinel;

        Middle(ObjectProvider<Sentinel> sentinel) {
            this.sentinel = sentinel;
        }

        @Bean
        static ManualTimeSource time() {
            return new ManualTimeSource();
        }

        @Bean
        RouterFunction<ServerResponse> functional() {
            return RouterFunctions.route()
                    .GET("/gave-up/function", request -> {
                        sentinel.getObject()
                                .outbound()
                                .call("stock", "item", null, true)
                                .giveUp();
                        return ServerResponse.status(500).body("no stock");
                    })
                    .build();
        }

        @GetMapping("/left")
        String left() {
            return sentinel.getObject().outbound().remainingNanos(null).orElseThrow() / 1_000_000 + " ms";
        }

        @GetMapping("/failing")
        ResponseEntity<String> failing() {
            return ResponseEntity.internalServerError().body("by itself");
        }

        @GetMapping("/gave-up/{how}")
        ResponseEntity<String> gaveUp(@PathVariable("how") String how, HttpServletResponse response)
                throws IOException {
            sentinel.getObject().outbound().call("stock", "item", null, true).giveUp();
            return switch (how) {
                case "exception" -> throw new IllegalStateException();
                case "status" -> throw new ResponseStatusException(HttpStatus.BAD_GATEWAY);
                case "body" -> ResponseEntity.internalServerError().body("no stock");
                case "empty" -> ResponseEntity.internalServerError().build();
                case "error" -> {
                    response.sendError(500);
                    yield null;
                }
                default -> ResponseEntity.ok("a fallback");
            };
        }
    }

    @Test
    void aCallerCanShortenTheDeadlineButNotLengthenIt() {
        assertThat(get("/left").body()).isEqualTo("2000 ms");
        assertThat(get("/left", "Sentinel-Timeout", "700").body()).isEqualTo("700 ms");
        assertThat(get("/left", "Sentinel-Timeout", "60000").body()).isEqualTo("2000 ms");
    }

    @Test
    void aRequestWhoseCallerHasGivenUpIsRefusedBeforeItStarts() {
        HttpResponse<String> response = get("/left", "Sentinel-Timeout", "0");

        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(header(response, "Sentinel-Retry")).isEqualTo("never");
    }

    @Test
    void aRequestThatWasShedMayGoElsewhere() {
        sentinel.rules().load(new SystemRule().setQps(0));

        assertThat(header(get("/left"), "Sentinel-Retry")).isEqualTo("elsewhere");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exception", "status", "body", "empty", "error", "function"})
    void aFailureAfterACallHasGivenUpIsNotToBeRetried(String how) {
        HttpResponse<String> response = get("/gave-up/" + how);

        assertThat(response.statusCode()).isGreaterThanOrEqualTo(500);
        assertThat(response.headers().allValues("Sentinel-Retry")).containsExactly("never");
    }

    @Test
    void otherAnswersCarryNoAdvice() {
        assertThat(header(get("/failing"), "Sentinel-Retry")).isNull();
        assertThat(header(get("/gave-up/fallback"), "Sentinel-Retry")).isNull();
    }
}
