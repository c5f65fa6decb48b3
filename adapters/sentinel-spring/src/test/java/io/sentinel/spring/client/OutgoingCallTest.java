package io.sentinel.spring.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Entry;
import io.sentinel.Sentinel;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleConstant;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutgoingCallTest {

    private static final OutgoingCall CALL = OutgoingCall.byPath("test", "GET", URI.create("http://orders/a"));

    private final HttpOutcomes outcomes = new HttpOutcomes(HttpFailureJudge.byStatus());

    private final Sentinel engine =
            Sentinel.builder().timeSource(new ManualTimeSource()).build();

    @AfterEach
    void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET  |         |                      |                | GET:http://h
            GET  |         | GET:http://h/other   |                | GET:http://h
            GET  |         | GET:http://h/a/token | GET:http://h   | GET:http://h/a/token
            MINE |         |                      |                | OTHER:http://h
            MINE | /a/{id} |                      | OTHER:http://h | OTHER:http://h/a/{id}
            MINE |         | MINE:http://h        |                | MINE:http://h
            MINE | /a/{id} | MINE:http://h/a/{id} | MINE:http://h  | MINE:http://h/a/{id}
            """)
    void aRealPathOrAnUnusualMethodIsInANameOnlyIfARuleAsksForIt(
            String method, String template, String ruled, String host, String resource) {
        engine.rules().load(DegradeRule.errorCount(ruled == null ? DegradeRule.ANY_RESOURCE : ruled, 1));

        assertThat(OutgoingCall.of("test", method, URI.create("http://h/a/token"), template, engine.rules()))
                .isEqualTo(new OutgoingCall("test", host, resource));
    }

    @Test
    void aPathThatARuleRefersToKeepsItsNameSoThatItsCallsAreCounted() {
        engine.rules()
                .load(FlowRule.rate("reads", 1)
                        .setStrategy(RuleConstant.STRATEGY_RELATE)
                        .setRefResource("POST:http://h/writes"));

        assertThat(OutgoingCall.of("test", "POST", URI.create("http://h/writes"), null, engine.rules()))
                .isEqualTo(new OutgoingCall("test", "POST:http://h", "POST:http://h/writes"));
    }

    @Test
    void anExceptionWhoseCausesThrowOrFormARingStillEndsTheCall() {
        IOException ring = new IOException();
        ring.initCause(new IOException(ring));
        IOException hostile = new IOException() {
            @Override
            public synchronized Throwable getCause() {
                throw new IllegalStateException();
            }
        };

        assertCounted(entry -> CALL.broke(outcomes, entry, ring), 1, 1);
        assertCounted(entry -> CALL.broke(outcomes, entry, hostile), 1, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://h:8080/orders/42          |                                 | GET:http://h:8080 | /orders/42
            https://h/a?key=secret#secret    |                                 | GET:https://h     | /a
            http://me:secret@h/a             | http://me:secret@h/a            | GET:http://h      | /a
            http://me:secret@order_service/a |                                 | GET:http://order_service | /a
            http://[::1]:80/a                |                                 | GET:http://[::1]:80 | /a
            http://h/a;jsessionid=secret/b;c |                                 | GET:http://h      | /a/b
            http://h/a%0Ab                   |                                 | GET:http://h      | /a%0Ab
            http://h/to/me@example.com       |                                 | GET:http://h      | /to/me@example.com
            http://h/a/1?q=2                 | /a/{id}?q={q}&next=http://x/y   | GET:http://h      | /a/{id}
            http://h/a/1                     | a/{id}                          | GET:http://h      | /a/{id}
            http://h:1/a/1                   | {scheme}://{host}:{port}/a/{id} | GET:http://h:1    | /a/{id}
            http://h/a/1/b                   | /a/{id:\\d{1,3}x?}/b?secret     | GET:http://h      | /a/{id:\\d{1,3}x?}/b
            """)
    void aCallIsNamedByItsHostAndThenItsPath(URI uri, String template, String host, String path) {
        engine.rules().load(FlowRule.rate("GET:.*", 1).setRegex(true));

        assertThat(OutgoingCall.of("test", "GET", uri, template, engine.rules()))
                .isEqualTo(new OutgoingCall("test", host, host + path));
    }

    @Test
    void aCallWithoutAPathHasOnlyItsHost() {
        assertThat(OutgoingCall.of("test", "PUT", URI.create("http://h?secret"), null, engine.rules()))
                .isEqualTo(new OutgoingCall("test", null, "PUT:http://h"));
    }

    @Test
    void aBaseUrlLosesItsSecretsToo() {
        assertThat(OutgoingCall.withoutHost("test", "GET", "http://me:p@ss@h/api?key=secret", "/a/{id}")
                        .resource())
                .isEqualTo("GET:http://h/api/a/{id}");
    }

    @ParameterizedTest
    @CsvSource({"200,false,1,0", "404,false,1,0", "500,false,1,1", "503,false,1,1", "503,true,0,0", "429,true,0,0"})
    void onlyAServerFaultIsAFailure(int status, boolean refused, int completed, int failed) {
        assertCounted(entry -> CALL.answered(outcomes, entry, status, refused, null, null), completed, failed);
    }

    @Test
    void anIoErrorIsAFailureAndAnInterruptIsNot() {
        assertCounted(entry -> CALL.broke(outcomes, entry, new SocketTimeoutException()), 1, 1);
        assertCounted(entry -> CALL.broke(outcomes, entry, new IOException(new InterruptedException())), 0, 0);
    }

    private static void assertCounted(Consumer<Entry> ending, long completed, long failed) {
        try (Sentinel sentinel =
                Sentinel.builder().timeSource(new ManualTimeSource()).build()) {
            ending.accept(sentinel.asyncEntry(CALL.request()));

            for (String resource : List.of("GET:http://orders", "GET:http://orders/a")) {
                Traffic traffic = sentinel.statistics().resource(resource);
                assertThat(traffic.inFlight()).isZero();
                assertThat(traffic.lastMinute().completed()).isEqualTo(completed);
                assertThat(traffic.lastMinute().failed()).isEqualTo(failed);
            }
        }
    }
}
