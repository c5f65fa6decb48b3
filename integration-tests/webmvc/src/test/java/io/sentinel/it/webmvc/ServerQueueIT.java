package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.spi.ServerQueue;
import io.sentinel.time.ManualTimeSource;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A real container whose four threads are what runs out, so that every call that Sentinel sees is healthy. */
@SpringBootTest(
        classes = ServerQueueIT.Turnstile.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "server.address=127.0.0.1",
            "server.tomcat.threads.max=4",
            "server.tomcat.threads.min-spare=4",
            "server.undertow.threads.worker=4",
            // Jetty takes two more to accept and select connections.
            "server.jetty.threads.max=6",
            "server.jetty.threads.min=6",
            "server.jetty.threads.acceptors=1",
            "server.jetty.threads.selectors=1",
            "spring.cloud.sentinel.adaptive.enabled=true"
        })
class ServerQueueIT extends OverHttp {

    private static final int THREADS = 4;

    private static final int CALLS = 40;

    private static final boolean ON_JETTY = "jetty".equals(System.getProperty("container"));

    @Autowired
    Turnstile turnstile;

    @Autowired
    ServerQueue queue;

    /** Lets calls end one at a time. */
    @EnableAutoConfiguration
    @RestController
    static class Turnstile {

        final Semaphore turns = new Semaphore(0, true);

        @Bean
        static ManualTimeSource time() {
            return new ManualTimeSource();
        }

        /** Jetty would keep a free thread in reserve while requests wait, and this test steps through all four. */
        @Bean
        static WebServerFactoryCustomizer<WebServerFactory> noReservedThreads() {
            return factory -> {
                if (ON_JETTY) {
                    Object pool = ReflectionTestUtils.invokeMethod(factory, "getThreadPool");
                    ReflectionTestUtils.invokeMethod(pool, "setReservedThreads", 0);
                }
            };
        }

        @GetMapping("/work")
        String work() throws InterruptedException {
            turns.acquire();
            return "done";
        }
    }

    @AfterEach
    void letAllEnd() {
        turnstile.turns.release(1000);
    }

    private List<CompletableFuture<HttpResponse<String>>> startWork(int calls) {
        return Stream.generate(() -> start("GET", "/work", "")).limit(calls).toList();
    }

    private static long answered(List<CompletableFuture<HttpResponse<String>>> calls, int status) {
        return calls.stream()
                .filter(call -> call.isDone() && call.join().statusCode() == status)
                .count();
    }

    private void awaitInHandler(int calls) {
        eventually(() -> assertThat(turnstile.turns.getQueueLength()).isEqualTo(calls));
    }

    /** Jetty's own jobs, such as opening a connection, stand in the same queue: at most one for each request. */
    private void awaitWaiting(int requests) {
        int most = ON_JETTY ? 2 * requests : requests;
        eventually(() -> assertThat(queue.waiting()).isBetween(requests, most));
    }

    @Test
    void requestsThatWaitForAThreadAreShed() {
        for (int i = 0; i < 8; i++) {
            CompletableFuture<HttpResponse<String>> call = start("GET", "/work", "");
            awaitInHandler(1);
            time.advance(Duration.ofMillis(40));
            turnstile.turns.release();
            assertThat(call.join().statusCode()).isEqualTo(200);
            nothingStaysInFlight();
        }

        List<CompletableFuture<HttpResponse<String>>> calls = new ArrayList<>(startWork(CALLS));
        awaitWaiting(CALLS - THREADS);
        awaitInHandler(THREADS);
        assertThat(queue.busy()).isEqualTo(THREADS);
        assertThat(queue.threads()).isEqualTo(THREADS);

        // Four threads that take 40 ms end a call every 10 ms, in which two more come.
        for (int ended = 1; ended <= 200; ended++) {
            long expected = ended;
            calls.addAll(startWork(2));
            awaitWaiting(calls.size() - THREADS - ended + 1);
            time.advance(Duration.ofMillis(10));
            turnstile.turns.release();
            eventually(() -> assertThat(answered(calls, 200)).isEqualTo(expected));
            // The free thread is either in the handler again, or has answered its first refusal.
            eventually(() -> assertThat(turnstile.turns.getQueueLength() == THREADS || answered(calls, 429) > 0)
                    .isTrue());
            if (sentinel.adaptiveLimits().inbound().orElseThrow().state() != AdaptiveStatus.State.OPEN) {
                break;
            }
        }

        // A refusal needs a thread too.
        turnstile.turns.release();
        eventually(() -> assertThat(answered(calls, 429)).isGreaterThan(30));
        assertThat(sentinel.adaptiveLimits().inbound().orElseThrow().state()).isNotEqualTo(AdaptiveStatus.State.OPEN);
    }
}
