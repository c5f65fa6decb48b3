package io.sentinel.it.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.it.contract.AdapterContract;
import io.sentinel.it.contract.Backend;
import io.sentinel.time.ManualTimeSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;

class ContractIT {

    /** The settings are those of {@link OnDefaults}, so that it shares that application. */
    @SpringBootTest(
            classes = Shop.class,
            webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
            properties = {OnDefaults.ORIGIN_HEADER, OnDefaults.API_KEYS})
    abstract static class Route extends AdapterContract {

        @Autowired
        Sentinel sentinel;

        @Autowired
        ManualTimeSource time;

        @Autowired
        Backend backend;

        @Value("${local.server.port}")
        int port;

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

        @Override
        protected boolean inbound() {
            return true;
        }

        /** A servlet container notices a lost client only when it writes. */
        @Override
        protected boolean stopsWhenAbandoned() {
            return false;
        }

        @Override
        protected Started start() {
            // A connection of its own, because a server may close one after a fault without saying so.
            HttpClient client =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            CompletableFuture<HttpResponse<Void>> response = client.sendAsync(
                    HttpRequest.newBuilder(URI.create(
                                    "http://127.0.0.1:" + port + resources().get(0)))
                            // The client would repeat a GET whose connection a fault has closed.
                            .POST(HttpRequest.BodyPublishers.noBody())
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
            Map<Integer, Reply> replies = Map.of(200, Reply.OK, 429, Reply.REFUSED, 500, Reply.FAILED);
            return new Started(
                    response.thenApply(answer -> replies.get(answer.statusCode())), () -> response.cancel(true));
        }
    }

    @Nested
    class AnnotatedAsyncRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/work");
        }
    }

    @Nested
    class FunctionalBlockingRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/fn/work");
        }
    }
}
