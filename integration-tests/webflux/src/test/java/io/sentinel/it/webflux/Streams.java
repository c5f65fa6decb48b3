package io.sentinel.it.webflux;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Streams for handlers to return. */
final class Streams {

    private Streams() {}

    /**
     * One element, and then {@code ending} once more is asked for. WebFlux asks for more only when it has begun the
     * response; an error that came sooner would take the element's place.
     */
    static Flux<String> endingLater(String first, Mono<String> ending) {
        Flux<String> whenAsked = Flux.create(sink -> {
            AtomicBoolean asked = new AtomicBoolean();
            sink.onRequest(count -> {
                if (!asked.getAndSet(true)) {
                    sink.onDispose(Mono.delay(Duration.ofMillis(1))
                            .then(ending)
                            .subscribe(sink::next, sink::error, sink::complete));
                }
            });
        });
        return Flux.just(first).concatWith(whenAsked);
    }
}
