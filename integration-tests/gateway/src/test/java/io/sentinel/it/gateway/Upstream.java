package io.sentinel.it.gateway;

import io.netty.channel.ChannelOption;
import io.sentinel.it.contract.Backend;
import io.sentinel.spring.http.HttpRefusals;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.LoopResources;

/** The backend behind every route. The last segment of the path says what it does. */
final class Upstream {

    /** Not Reactor Netty's global ones, which Spring ends when it stops any application. */
    private static final LoopResources LOOPS = LoopResources.create("upstream", 1, true);

    static final Backend BACKEND = new Backend();

    /** Ends an answer that is half sent: with a reset if it completes with true, and otherwise with an orderly close. */
    static final AtomicReference<CompletableFuture<Boolean>> RESET = new AtomicReference<>();

    static final AtomicInteger REQUESTS = new AtomicInteger();

    static final String URL = "http://127.0.0.1:"
            + HttpServer.create()
                    .host("127.0.0.1")
                    .port(0)
                    .runOn(LOOPS)
                    .handle(Upstream::answer)
                    .bindNow()
                    .port();

    private Upstream() {}

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the closing of a connection.
    private static Publisher<Void> answer(HttpServerRequest request, HttpServerResponse response) {
        REQUESTS.incrementAndGet();
        String action = request.fullPath().substring(request.fullPath().lastIndexOf('/') + 1);
        Mono<String> hangUp = Mono.fromRunnable(
                () -> response.withConnection(connection -> connection.channel().close()));
        return switch (action) {
            case "work" ->
                Mono.fromFuture(BACKEND.work(), true)
                        .thenReturn(200)
                        .onErrorReturn(500)
                        .flatMap(status -> response.status(status).send().then());
            case "hang-up" -> hangUp.then(Mono.never());
            case "half" ->
                response.sendString(Flux.concat(
                        Mono.just("half"), Mono.fromFuture(RESET.get(), true).flatMap(reset -> {
                            response.withConnection(connection ->
                                    connection.channel().config().setOption(ChannelOption.SO_LINGER, reset ? 0 : -1));
                            return hangUp.then(Mono.never());
                        })));
            case "echo" ->
                response.sendString(request.receive()
                        .aggregate()
                        .asString()
                        .defaultIfEmpty("")
                        .map(body -> request.method() + " " + request.uri() + "\n" + headersOf(request) + body));
            case "refusing" ->
                response.status(503).header(HttpRefusals.HEADER, "system").send();
            case "cached" ->
                response.sendString(
                        Mono.just("after " + request.requestHeaders().get("Execution-Exception-Type")));
            default ->
                response.status(action.matches("\\d{3}") ? Integer.parseInt(action) : 200)
                        .sendString(Mono.just("upstream"));
        };
    }

    /** One a line, and without the peer's port, whose length varies. */
    private static String headersOf(HttpServerRequest request) {
        return request.requestHeaders().entries().stream()
                .map(header -> header.getKey() + ": " + header.getValue().replaceAll(":\\d+", "") + "\n")
                .collect(Collectors.joining());
    }
}
