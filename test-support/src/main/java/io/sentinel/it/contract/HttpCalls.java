package io.sentinel.it.contract;

import io.sentinel.it.contract.AdapterContract.Reply;
import io.sentinel.it.contract.AdapterContract.Started;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The contract's calls to a web server on loopback. */
public final class HttpCalls {

    private static final Map<Integer, Reply> REPLIES = Map.of(200, Reply.OK, 429, Reply.REFUSED, 500, Reply.FAILED);

    private HttpCalls() {}

    public static Started start(int port, String path) {
        // A connection of its own, because a server may close one after a fault without saying so.
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        CompletableFuture<HttpResponse<Void>> response = client.sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        // The client would repeat a GET whose connection a fault has closed.
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        return new Started(response.thenApply(answer -> REPLIES.get(answer.statusCode())), () -> response.cancel(true));
    }
}
