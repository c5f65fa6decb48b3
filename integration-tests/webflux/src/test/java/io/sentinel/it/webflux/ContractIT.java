package io.sentinel.it.webflux;

import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.it.contract.AdapterContract;
import io.sentinel.it.contract.Backend;
import io.sentinel.it.contract.HttpCalls;
import io.sentinel.reactor.SentinelReactorTransformer;
import io.sentinel.time.ManualTimeSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class ContractIT {

    @OnDefaults
    abstract static class InShop extends AdapterContract {

        @Autowired
        Sentinel sentinel;

        @Autowired
        ManualTimeSource time;

        @Autowired
        Backend backend;

        @Override
        protected Sentinel engine() {
            return sentinel;
        }

        @Override
        protected ManualTimeSource time() {
            return time;
        }

        @Override
        protected Backend backend() {
            return backend;
        }
    }

    abstract static class Route extends InShop {

        @Value("${local.server.port}")
        int port;

        @Override
        protected boolean inbound() {
            return true;
        }

        @Override
        protected Started start() {
            return HttpCalls.start(port, resources().get(0));
        }
    }

    abstract static class Subscribed extends InShop {

        abstract Mono<String> call();

        @Override
        protected boolean inbound() {
            return false;
        }

        @Override
        protected Started start() {
            try {
                CompletableFuture<Reply> reply = call().map(value -> Reply.OK)
                        .onErrorReturn(BlockException.class, Reply.REFUSED)
                        .onErrorReturn(Reply.FAILED)
                        .toFuture();
                return new Started(reply, () -> reply.cancel(true));
            } catch (LinkageError | VirtualMachineError thrownByReactor) {
                return new Started(CompletableFuture.completedFuture(Reply.FAILED), () -> {});
            }
        }
    }

    @Nested
    class AnnotatedRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/work");
        }
    }

    @Nested
    class FunctionalRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/fn/work");
        }
    }

    @Nested
    class OperatorOnMono extends Subscribed {

        @Override
        protected List<String> resources() {
            return List.of("mono");
        }

        @Override
        Mono<String> call() {
            return Mono.fromFuture(backend::work)
                    .transform(SentinelReactorTransformer.of(sentinel, () -> EntryRequest.of("mono")));
        }
    }

    @Nested
    class OperatorOnFlux extends Subscribed {

        @Override
        protected List<String> resources() {
            return List.of("flux");
        }

        @Override
        Mono<String> call() {
            return Flux.concat(Mono.just("first"), Mono.fromFuture(backend::work))
                    .transform(SentinelReactorTransformer.of(sentinel, () -> EntryRequest.of("flux")))
                    .last();
        }
    }

    @Nested
    class AnnotatedMono extends Subscribed {

        @Autowired
        Prices prices;

        @Override
        protected List<String> resources() {
            return List.of("work");
        }

        @Override
        Mono<String> call() {
            return prices.work();
        }
    }

    @Nested
    class Client extends Subscribed {

        @Autowired
        WebClient.Builder builder;

        private DisposableServer server;

        @BeforeEach
        void serve() {
            server = HttpServer.create()
                    .host("127.0.0.1")
                    .handle((request, response) -> Mono.fromFuture(backend.work())
                            .onErrorResume(e -> Mono.just("failed").doOnNext(text -> response.status(500)))
                            .flatMap(
                                    text -> response.sendString(Mono.just(text)).then()))
                    .bindNow();
        }

        @AfterEach
        void stop() {
            server.disposeNow();
        }

        @Override
        protected List<String> resources() {
            String host = "GET:http://127.0.0.1:" + (server == null ? 0 : server.port());
            return List.of(host, host + "/work/{id}");
        }

        @Override
        Mono<String> call() {
            return builder.clone()
                    .filter((request, next) -> {
                        backend.raisePlantedFault();
                        return next.exchange(request);
                    })
                    .baseUrl("http://127.0.0.1:" + server.port())
                    .build()
                    .get()
                    .uri("/work/{id}", 1)
                    .retrieve()
                    .bodyToMono(String.class);
        }
    }
}
