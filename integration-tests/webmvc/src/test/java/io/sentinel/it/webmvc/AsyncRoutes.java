package io.sentinel.it.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.time.ManualTimeSource;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@RestController
@RequestMapping("/async")
class AsyncRoutes {

    /** Jetty loses a time-out that is due before it has finished setting it, so this must not be too short. */
    static final long TIMEOUT_MILLIS = 1000;

    /** What the handlers have left for a test to finish. */
    final BlockingQueue<Object> pending = new LinkedBlockingQueue<>();

    private final Sentinel sentinel;
    private final ManualTimeSource time;

    AsyncRoutes(Sentinel sentinel, ManualTimeSource time) {
        this.sentinel = sentinel;
        this.time = time;
    }

    private <T> T left(T unfinished) {
        pending.add(unfinished);
        return unfinished;
    }

    @GetMapping("/callable")
    Callable<String> callable() {
        return () -> sentinel.call("inner", Routes::whoAmI);
    }

    @GetMapping("/unhandled")
    Callable<String> unhandled() {
        return () -> {
            throw new Shop.Unhandled();
        };
    }

    @GetMapping("/twice")
    Callable<Callable<String>> twice() {
        return () ->
                () -> Routes.whoAmI() + " " + sentinel.statistics().inbound().inFlight();
    }

    @GetMapping("/task")
    WebAsyncTask<String> task(@RequestParam boolean fail) {
        return new WebAsyncTask<>(() -> {
            time.advance(Duration.ofMillis(40));
            if (fail) {
                throw new IllegalStateException();
            }
            return "ok";
        });
    }

    @GetMapping("/deferred")
    DeferredResult<String> deferred() {
        return left(new DeferredResult<>());
    }

    @GetMapping("/future")
    CompletableFuture<String> future() {
        return left(new CompletableFuture<>());
    }

    @GetMapping("/ready")
    CompletableFuture<String> ready() {
        return CompletableFuture.completedFuture("ok");
    }

    @GetMapping("/late")
    DeferredResult<String> late() {
        return new DeferredResult<>(TIMEOUT_MILLIS);
    }

    @GetMapping("/events")
    SseEmitter events(@RequestParam(defaultValue = "60000") long timeout) throws IOException {
        SseEmitter emitter = new SseEmitter(timeout);
        emitter.send("first");
        return left(emitter);
    }

    @GetMapping("/servlet")
    void servlet(HttpServletRequest request, HttpServletResponse unused) {
        left(request.startAsync());
    }
}
