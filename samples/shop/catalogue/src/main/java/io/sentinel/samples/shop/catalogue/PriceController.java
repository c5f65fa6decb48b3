package io.sentinel.samples.shop.catalogue;

import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

@RestController
class PriceController {

    private final AtomicInteger failures = new AtomicInteger();
    private volatile boolean broken;

    @GetMapping("/prices/{item}")
    Mono<Price> price(@PathVariable String item) {
        if (broken) {
            failures.incrementAndGet();
            return Mono.error(new ResponseStatusException(HttpStatus.INTERNAL_SERVER_ERROR));
        }
        return Mono.just(new Price(item.equals("teapot") ? 40 : 4, "catalogue"));
    }

    /** Stands in for a real outage, and answers how many requests the last one failed. The gateway has no route to it. */
    @PostMapping("/broken/{broken}")
    int setBroken(@PathVariable boolean broken) {
        this.broken = broken;
        return failures.getAndSet(0);
    }

    record Price(int amount, String source) {}
}
