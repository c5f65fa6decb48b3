package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

class AsyncIT extends OnDefaults {

    @Autowired
    AsyncRoutes routes;

    @BeforeEach
    void forgetUnfinishedWork() {
        routes.pending.clear();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each test knows what its route leaves.
    private <T> T unfinished() throws InterruptedException {
        return (T) Objects.requireNonNull(routes.pending.poll(20, TimeUnit.SECONDS));
    }

    @Test
    void sequentialCallablesNeverFillAConcurrencyLimit() {
        sentinel.rules().load(SystemRule.concurrency(5));

        assertThat(IntStream.range(0, 50).map(i -> status("/async/callable"))).containsOnly(200);
        assertCounts("/async/callable", 50, 50, 0);
    }

    @Test
    void workOnTheExecutorSeesTheEntranceAndOrigin() {
        assertThat(get("/async/callable", "X-Caller", "billing").body())
                .isEqualTo("sentinel_spring_web_context /async/callable billing");
    }

    @Test
    void asyncWorkThatStartsMoreIsStillOneEntry() {
        sentinel.rules().load(FlowRule.rate("/async/twice", 1));

        assertThat(get("/async/twice", "X-Caller", "billing").body()).endsWith("/async/twice billing 1");
        assertCounts("/async/twice", 1, 1, 0);
    }

    @Test
    void timeAndErrorsCoverTheAsyncPart() {
        IntStream.range(0, 40)
                .forEach(i -> assertThat(status("/async/task?fail=" + (i < 10))).isEqualTo(i < 10 ? 500 : 200));

        assertCounts("/async/task", 40, 40, 10);
        assertThat(counts("/async/task").averageLatency()).isEqualTo(Duration.ofMillis(40));
    }

    @Test
    void aFinishedRequestIsNotKeptInMemory() throws InterruptedException {
        CompletableFuture<HttpResponse<String>> response = start("GET", "/async/deferred", "");
        WeakReference<DeferredResult<String>> result = finishDeferred();

        assertThat(response.join().body()).isEqualTo("done");
        eventually(() -> {
            System.gc();
            assertThat(result.get()).isNull();
        });
    }

    private WeakReference<DeferredResult<String>> finishDeferred() throws InterruptedException {
        DeferredResult<String> result = unfinished();
        result.setResult("done");
        return new WeakReference<>(result);
    }

    @Test
    void overlappingRequestsHoldTheirSlotsAndEndInAnyOrder() throws InterruptedException {
        sentinel.rules().load(FlowRule.concurrency("/async/deferred", 2));
        CompletableFuture<HttpResponse<String>> first = start("GET", "/async/deferred", "");
        DeferredResult<String> firstResult = unfinished();
        CompletableFuture<HttpResponse<String>> second = start("GET", "/async/deferred", "");
        DeferredResult<String> secondResult = unfinished();

        assertThat(start("GET", "/async/deferred", "").join().statusCode()).isEqualTo(429);
        secondResult.setResult("second");
        assertThat(second.join().body()).isEqualTo("second");
        eventually(() -> assertCounts("/async/deferred", 2, 1, 0));
        firstResult.setResult("first");
        assertThat(first.join().body()).isEqualTo("first");
        eventually(() -> assertCounts("/async/deferred", 2, 2, 0));
    }

    @Test
    void aFutureThatFailsLaterIsAFailure() throws InterruptedException {
        CompletableFuture<HttpResponse<String>> response = start("GET", "/async/future", "");
        this.<CompletableFuture<String>>unfinished().completeExceptionally(new IllegalStateException());

        assertThat(response.join().statusCode()).isEqualTo(500);
        eventually(() -> assertCounts("/async/future", 1, 1, 1));
    }

    @Test
    void aFutureThatIsAlreadyCompleteIsChargedOnce() {
        sentinel.rules().load(FlowRule.rate("/async/ready", 1));

        assertThat(status("/async/ready")).isEqualTo(200);
        assertCounts("/async/ready", 1, 1, 0);
    }

    @Test
    void aTimeOutIsAFailureUnlessItEndsAStream() {
        CompletableFuture<HttpResponse<String>> stream =
                start("GET", "/async/events?timeout=" + AsyncRoutes.TIMEOUT_MILLIS, "");
        // The next request brings a new name, which sweeps away what has been idle until now.
        eventually(() -> assertThat(counts("/async/events").passed()).isEqualTo(1));

        assertThat(status("/async/late")).isEqualTo(503);
        assertThat(stream.join().body()).contains("first");
        assertCounts("/async/late", 1, 1, 1);
        eventually(() -> assertCounts("/async/events", 1, 1, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamIsOneEntryUntilItEnds(boolean breaks) throws InterruptedException, IOException {
        try (Socket client = rawGet("/async/events", "localhost")) {
            SseEmitter emitter = unfinished();
            assertThat(client.getInputStream().read()).isEqualTo('H');
            assertCounts("/async/events", 1, 0, 0);

            if (breaks) {
                emitter.completeWithError(new IllegalStateException());
            } else {
                emitter.complete();
            }
            eventually(() -> assertCounts("/async/events", 1, 1, breaks ? 1 : 0));
        }
    }

    @Test
    void aClientThatLeavesFreesItsSlotAndIsNoFailure() throws IOException, InterruptedException {
        try (Socket client = rawGet("/async/events", "localhost")) {
            assertThat(client.getInputStream().read()).isEqualTo('H');
        }
        SseEmitter emitter = unfinished();

        assertThatThrownBy(() -> sendUntilItFails(emitter))
                .isInstanceOfAny(IOException.class, IllegalStateException.class);

        awaitTheEndOfAllStreams();
        assertCounts("/async/events", 1, 0, 0);
    }

    @Test
    void norDoClientsThatLeaveAsTheirStreamStarts() throws IOException, InterruptedException {
        for (int i = 0; i < 200; i++) {
            SseEmitter emitter;
            try (Socket client = rawGet("/async/events", "localhost")) {
                client.setSoLinger(true, 0);
                emitter = unfinished();
            }
            assertThatThrownBy(() -> sendUntilItFails(emitter))
                    .isInstanceOfAny(IOException.class, IllegalStateException.class);
        }

        awaitTheEndOfAllStreams();
        assertThat(counts("/async/events").failed()).isZero();
    }

    /** A request that Tomcat has dropped in silence is found by a later one. */
    private void awaitTheEndOfAllStreams() {
        eventually(() -> {
            assertThat(start("GET", "/hello", "").join().statusCode()).isEqualTo(200);
            assertThat(sentinel.statistics().resource("/async/events").inFlight())
                    .isZero();
        });
    }

    private static void sendUntilItFails(SseEmitter emitter) throws IOException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        while (System.nanoTime() - deadline < 0) {
            emitter.send("more");
            LockSupport.parkNanos(50_000);
        }
    }

    @Test
    void workOnThePlainServletApiEndsWhenItCompletes() throws InterruptedException {
        CompletableFuture<HttpResponse<String>> response = start("GET", "/async/servlet", "");
        AsyncContext async = unfinished();
        ((HttpServletResponse) async.getResponse()).setStatus(502);
        async.complete();

        assertThat(response.join().statusCode()).isEqualTo(502);
        eventually(() -> assertCounts("/async/servlet", 1, 1, 1));
    }
}
