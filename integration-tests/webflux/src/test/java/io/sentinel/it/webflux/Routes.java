package io.sentinel.it.webflux;

import io.micrometer.context.ContextSnapshotFactory;
import io.sentinel.block.FlowException;
import io.sentinel.it.contract.Backend;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@RestController
class Routes {

    private final Backend backend;
    private final Prices prices;

    Routes(Backend backend, Prices prices) {
        this.backend = backend;
        this.prices = prices;
    }

    @GetMapping("/ping")
    String ping() {
        return "pong";
    }

    @GetMapping("/users/{id}")
    Mono<String> user(@PathVariable("id") String id) {
        return Mono.just(id);
    }

    @RequestMapping("/work")
    Mono<String> work() {
        return Mono.fromFuture(backend.work());
    }

    @GetMapping({"/two", "/two/"})
    void two() {}

    @PostMapping("/missing-class")
    String missingClass(@RequestBody String body) {
        throw new NoClassDefFoundError("com/example/Missing");
    }

    @GetMapping("/missing-class-elsewhere")
    Mono<String> missingClassElsewhere() {
        return Mono.delay(Duration.ofMillis(1)).map(tick -> missingClass(""));
    }

    @GetMapping(path = "/reset-onward", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> resetOnward() {
        return Streams.endingLater("first", uploadOnward(""));
    }

    @GetMapping("/thread")
    String thread() {
        return Thread.currentThread().getName();
    }

    @GetMapping("/status/{code}")
    ResponseEntity<String> status(@PathVariable("code") int code) {
        return ResponseEntity.status(code).body("as asked");
    }

    @GetMapping("/reply")
    Mono<ResponseEntity<Shop.Reply>> reply(@RequestParam("code") int code) {
        return Mono.just(ResponseEntity.ok(new Shop.Reply(code)));
    }

    @GetMapping("/boom")
    Mono<String> boom() {
        return Mono.error(new IllegalStateException("boom"));
    }

    @GetMapping("/bad")
    Mono<String> bad() {
        return Mono.error(new IllegalArgumentException("bad"));
    }

    @GetMapping("/sold-out")
    Mono<String> soldOut() {
        return Mono.error(new Shop.OutOfStock());
    }

    @GetMapping(path = "/stream", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream() {
        return Flux.concat(Flux.just("first"), Flux.never());
    }

    @GetMapping(path = "/cut-short", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> cutShort() {
        return Streams.endingLater("first", boom());
    }

    @GetMapping(path = "/short-stream", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> shortStream() {
        return Flux.just("first", "last");
    }

    @PostMapping("/upload-form")
    Mono<String> uploadForm(ServerWebExchange exchange) {
        return exchange.getFormData()
                .map(form -> "attributes shared: " + attributesOf(exchange).equals(exchange.getAttributes()));
    }

    /** A request has attributes of its own only since Spring 6.2. */
    private static Object attributesOf(ServerWebExchange exchange) {
        Method getter = ReflectionUtils.findMethod(ServerHttpRequest.class, "getAttributes");
        return getter == null ? exchange.getAttributes() : ReflectionUtils.invokeMethod(getter, exchange.getRequest());
    }

    @PostMapping("/upload-onward")
    Mono<String> uploadOnward(@RequestBody String body) {
        return Mono.error(new IOException("Connection reset by peer"));
    }

    @PostMapping("/upload")
    Mono<String> upload(@RequestBody String body) {
        return prices.bare();
    }

    @PostMapping("/upload-plain")
    String uploadPlain(@RequestBody String body) {
        return prices.plain();
    }

    @GetMapping("/price")
    Mono<String> price() {
        return prices.bare();
    }

    @GetMapping("/price-plain")
    String pricePlain() {
        return prices.plain();
    }

    @GetMapping("/price-wrapped")
    Mono<String> priceWrapped() {
        return prices.bare().onErrorMap(IllegalStateException::new);
    }

    @GetMapping("/price-chosen")
    Mono<String> priceChosen() {
        return prices.bare().onErrorMap(e -> new ResponseStatusException(HttpStatus.CONFLICT, "Later", e));
    }

    @GetMapping("/price-elsewhere")
    Mono<String> priceElsewhere() {
        return Mono.delay(Duration.ofMillis(1))
                .publishOn(Schedulers.boundedElastic())
                .flatMap(tick -> prices.bare());
    }

    @GetMapping("/price-blocking")
    Mono<String> priceBlocking() {
        return Mono.delay(Duration.ofMillis(1))
                .publishOn(Schedulers.boundedElastic())
                .map(tick -> prices.plain());
    }

    @GetMapping("/price-on-executor")
    CompletableFuture<String> priceOnExecutor() {
        return CompletableFuture.supplyAsync(
                prices::plain,
                ContextSnapshotFactory.builder().build().captureAll().wrapExecutor(ForkJoinPool.commonPool()));
    }

    /** Has a handler of its own for refusals. */
    @RestController
    static class Picky {

        @GetMapping("/picky")
        Mono<String> picky() {
            return Mono.error(new FlowException("deep"));
        }

        @ExceptionHandler(FlowException.class)
        ResponseEntity<String> refused() {
            return ResponseEntity.status(503).body("picky");
        }
    }

    /** Has a catch-all of its own. */
    @RestController
    static class Sloppy {

        @GetMapping("/sloppy")
        Mono<String> sloppy() {
            return Mono.error(new FlowException("deep"));
        }

        @ExceptionHandler(Exception.class)
        ResponseEntity<String> any() {
            return ResponseEntity.status(500).body("sloppy");
        }
    }

    /** Has advice for refusals, behind a catch-all. */
    @RestController
    static class Advised {

        @GetMapping("/advised")
        Mono<String> signalled() {
            return Mono.error(new FlowException("deep"));
        }

        @GetMapping("/advised-plain")
        String thrown() {
            throw new FlowException("deep");
        }
    }
}
