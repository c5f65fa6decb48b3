package io.sentinel.it.clients;

import io.sentinel.Sentinel;
import io.sentinel.it.contract.RunningContract;
import io.sentinel.time.ManualTimeSource;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.springframework.cloud.openfeign.FeignClientBuilder;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** The adapter contract, for each kind of client. */
@SuppressWarnings("removal") // Spring 7 means to remove RestTemplate.
class ContractsIT {

    private static final String HOST = "GET:" + Server.URL;

    interface Work {

        @GetExchange("/work/{id}")
        String work(@PathVariable("id") int id);
    }

    @Nested
    class OfFeign extends Blocking {

        OfFeign() {
            super(throughFeign(), HOST + "/api/work");
        }

        /** Feign's default client does not notice an interrupt. */
        @Override
        protected boolean stopsWhenAbandoned() {
            return false;
        }
    }

    @Nested
    class OfRestTemplate extends Blocking {

        OfRestTemplate() {
            super(through(Caller.template("annotated")), HOST, HOST + "/work/{id}");
        }
    }

    @Nested
    class OfRestClientFromATemplate extends Blocking {

        OfRestClientFromATemplate() {
            super(
                    through(RestClient.builder(Caller.template("annotated"))
                            .baseUrl(Server.URL)
                            .build()),
                    HOST,
                    HOST + "/work/{id}");
        }
    }

    @Nested
    class OfRestClient extends Blocking {

        OfRestClient() {
            super(
                    through(Caller.restClientBuilder()
                            .requestFactory(new Templates.Faulty())
                            .baseUrl(Server.URL)
                            .build()),
                    HOST,
                    HOST + "/work/{id}");
        }
    }

    @Nested
    class OfHttpInterfaceWithAnInterceptor extends Blocking {

        OfHttpInterfaceWithAnInterceptor() {
            super(throughInterface(), HOST, HOST + "/work/{id}");
        }
    }

    private static Runnable throughFeign() {
        Feigns.Orders orders = new FeignClientBuilder(Caller.shared())
                .forType(Feigns.Orders.class, "orders")
                .url(Server.URL + "/api")
                .customize(builder -> builder.requestInterceptor(request -> Server.BACKEND.raisePlantedFault()))
                .build();
        return orders::work;
    }

    private static Runnable through(RestTemplate template) {
        return () -> template.getForObject(Server.URL + "/work/{id}", String.class, 1);
    }

    private static Runnable through(RestClient client) {
        return () -> client.get().uri("/work/{id}", 1).retrieve().body(String.class);
    }

    private static Runnable throughInterface() {
        RestClient client = Caller.restClientBuilder()
                .baseUrl(Server.URL)
                .requestInterceptor((request, body, execution) -> {
                    Server.BACKEND.raisePlantedFault();
                    return execution.execute(request, body);
                })
                .build();
        Work work = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
                .build()
                .createClient(Work.class);
        return () -> work.work(1);
    }

    abstract static class Blocking extends RunningContract {

        private final Runnable call;

        Blocking(Runnable call, String... resources) {
            super(Caller.bean(Sentinel.class), Caller.bean(ManualTimeSource.class), Server.BACKEND, false, resources);
            this.call = call;
        }

        @Override
        protected Started start() {
            CompletableFuture<Reply> reply = new CompletableFuture<>();
            Thread caller = new Thread(() -> {
                try {
                    call.run();
                    reply.complete(Reply.OK);
                } catch (Throwable e) {
                    reply.complete(Reply.after(e));
                }
            });
            caller.start();
            return new Started(reply, caller::interrupt);
        }
    }
}
