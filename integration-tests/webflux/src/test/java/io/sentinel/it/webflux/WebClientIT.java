package io.sentinel.it.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.block.AuthorityException;
import io.sentinel.block.FlowException;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.reactor.SentinelReactorTransformer;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Priority;
import io.sentinel.spring.http.HttpRefusals;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

@OnDefaults
class WebClientIT extends Calls {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Autowired
    WebClient.Builder builder;

    private final Sinks.One<String> rest = Sinks.one();
    private DisposableServer server;
    private WebClient client;
    private String host;

    interface Orders {
        @GetExchange("/status/{code}")
        Mono<String> order(@PathVariable("code") int code);
    }

    @BeforeEach
    void serve() {
        server = HttpServer.create()
                .host("127.0.0.1")
                .route(routes -> routes.get(
                                "/api/status/{code}",
                                (in, out) -> out.status(Integer.parseInt(in.param("code")))
                                        .sendString(Mono.just("text")))
                        .get(
                                "/api/priority",
                                (in, out) -> out.sendString(
                                        Mono.just(in.requestHeaders().get("X-Priority"))))
                        .get("/api/slow", (in, out) -> out.sendString(Flux.concat(Mono.just("first\n"), rest.asMono())))
                        .get(
                                "/api/odd",
                                (in, out) ->
                                        out.header("Content-Type", "nonsense").sendString(Mono.just("x")))
                        .get(
                                "/api/refused",
                                (in, out) -> out.status(503)
                                        .header(HttpRefusals.HEADER, "flow")
                                        .send()))
                .bindNow();
        host = "GET:http://127.0.0.1:" + server.port();
        client = builder.baseUrl("http://127.0.0.1:" + server.port() + "/api").build();
    }

    @Test
    void theClassOfTheRequestIsPassedOn() {
        sentinel.extensions().setPriorityHeader("X-Priority");
        Mono<String> call = client.get().uri("/priority").retrieve().bodyToMono(String.class);

        assertThat(call.transform(SentinelReactorTransformer.of(
                                sentinel, () -> EntryRequest.of("request").priority(Priority.CRITICAL)))
                        .block(PATIENCE))
                .isEqualTo("critical");
    }

    @AfterEach
    void stop() {
        server.disposeNow();
        eventually(() ->
                assertThat(sentinel.statistics().resource(host).inFlight()).isZero());
    }

    private WebClient.ResponseSpec get(String template, Object... variables) {
        return client.get().uri(template, variables).retrieve();
    }

    @ParameterizedTest
    @CsvSource({"200,0", "204,0", "404,0", "503,1"})
    void theStatusDecidesHoweverTheBodyIsRead(int status, long failed) {
        String template = "/status/{code}?token=secret";
        Flux.concat(Stream.of(
                                get(template, status).bodyToMono(String.class),
                                get(template, status).bodyToMono(Void.class),
                                get(template, status).toBodilessEntity(),
                                client.get().uri(template, status).exchangeToMono(response -> Mono.just("unread")))
                        .map(call -> call.then().onErrorComplete(WebClientResponseException.class))
                        .toList())
                .blockLast(PATIENCE);

        assertThat(counts(host + "/api/status/{code}")).containsExactly(4L, 0L, 4L, 4 * failed);
        assertThat(counts(host)).containsExactly(4L, 0L, 4L, 4 * failed);
    }

    @Test
    void theEntryCoversTheBody() {
        List<String> lines = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> done = get("/slow")
                .bodyToFlux(String.class)
                .doOnNext(lines::add)
                .then()
                .toFuture();
        eventually(() -> assertThat(lines).containsExactly("first"));
        assertThat(sentinel.statistics().resource(host).inFlight()).isOne();

        rest.tryEmitError(new IOException("The server breaks off"));

        assertThat(done).failsWithin(PATIENCE);
        assertThat(counts(host)).containsExactly(1L, 0L, 1L, 1L);
    }

    @Test
    void givingUpOnTheBodyIsNeitherSuccessNorFailure() {
        CompletableFuture<Void> answered = new CompletableFuture<>();
        Disposable call = client.get()
                .uri("/slow")
                .exchangeToMono(response -> Mono.never().doOnSubscribe(unused -> answered.complete(null)))
                .subscribe();
        assertThat(answered).succeedsWithin(PATIENCE);
        call.dispose();

        List<String> lines = new CopyOnWriteArrayList<>();
        Disposable reading = get("/slow").bodyToFlux(String.class).subscribe(lines::add);
        eventually(() -> assertThat(lines).isNotEmpty());
        reading.dispose();

        eventually(() ->
                assertThat(sentinel.statistics().resource(host).inFlight()).isZero());
        assertThat(counts(host)).containsExactly(2L, 0L, 0L, 0L);
    }

    @Test
    void aJvmErrorFromALaterFilterIsAFailure() {
        WebClient faulty = client.mutate()
                .filter((request, next) -> {
                    throw new NoClassDefFoundError("com/example/Missing");
                })
                .build();

        assertThatThrownBy(() -> faulty.get().retrieve().toBodilessEntity().subscribe())
                .isInstanceOf(NoClassDefFoundError.class);
        assertThat(counts(host)).containsExactly(1L, 0L, 1L, 1L);
    }

    @Test
    void aJvmErrorFromTheReaderOfAResponseFreesTheSlot() {
        WebClient answering = client.mutate()
                .filter((request, next) -> Mono.just(
                        ClientResponse.create(HttpStatus.OK).body("text").build()))
                .build();

        assertThatThrownBy(() -> answering
                        .get()
                        .retrieve()
                        .bodyToFlux(DataBuffer.class)
                        .map(buffer -> {
                            throw new StackOverflowError();
                        })
                        .subscribe())
                .isInstanceOf(StackOverflowError.class);
        assertThat(sentinel.statistics().resource(host).inFlight()).isZero();
        assertThat(counts(host)).containsExactly(1L, 0L, 0L, 0L);
    }

    @Test
    void aPathThatIsPassedOnIsAResourceOnlyIfARuleNamesIt() {
        sentinel.rules().load(FlowRule.rate(host + "/api/status/201", 0));
        String base = "http://127.0.0.1:" + server.port() + "/api/status/";
        client.get().uri(URI.create(base + 200)).retrieve().toBodilessEntity().block(PATIENCE);

        assertThat(sentinel.statistics().names()).contains(host).doesNotContain(host + "/api/status/200");
        assertThatThrownBy(() -> client.get()
                        .uri(URI.create(base + 201))
                        .retrieve()
                        .toBodilessEntity()
                        .block(PATIENCE))
                .isInstanceOf(FlowException.class);
    }

    @Test
    void aServerThatIsDownIsAFailure() {
        server.disposeNow();

        assertThatThrownBy(() -> get("/slow").toBodilessEntity().block(PATIENCE))
                .isInstanceOf(WebClientRequestException.class);
        assertThat(counts(host)).containsExactly(1L, 0L, 1L, 1L);
    }

    @Test
    void aRefusalByTheServersSentinelIsNoFailure() {
        assertThatThrownBy(() -> get("/refused").toBodilessEntity().block(PATIENCE))
                .isInstanceOf(WebClientResponseException.ServiceUnavailable.class);
        assertThat(counts(host)).containsExactly(1L, 0L, 0L, 0L);
    }

    @Test
    void aRefusalWhoseBodyBreaksOffIsNoFailure() {
        WebClient cutOff = client.mutate()
                .filter((request, next) -> Mono.just(ClientResponse.create(HttpStatus.TOO_MANY_REQUESTS)
                        .header(HttpRefusals.HEADER, "flow")
                        .body(Flux.error(new IOException("The server breaks off")))
                        .build()))
                .build();

        assertThatThrownBy(() -> cutOff.get().retrieve().toBodilessEntity().block(PATIENCE))
                .isInstanceOf(WebClientResponseException.TooManyRequests.class);
        assertThat(counts(host)).containsExactly(1L, 0L, 0L, 0L);
    }

    @ParameterizedTest
    @CsvSource({"/status/404,1,0", "/status/503,1,1", "/refused,0,0"})
    void theStatusDecidesWhereAFilterMakesAnErrorOfIt(String path, long completed, long failed) {
        WebClient strict = client.mutate()
                .filter((request, next) -> next.exchange(request).flatMap(ClientResponse::createError))
                .build();

        assertThatThrownBy(() ->
                        strict.get().uri(path).retrieve().toBodilessEntity().block(PATIENCE))
                .isInstanceOf(WebClientResponseException.class);
        assertThat(counts(host)).containsExactly(1L, 0L, completed, failed);
    }

    @Test
    void aResponseWithAnUnreadableContentTypeIsLeftAlone() {
        assertThat(get("/odd").toBodilessEntity().block(PATIENCE).getHeaders().getFirst("Content-Type"))
                .isEqualTo("nonsense");
    }

    @Test
    void anHttpInterfaceIsNamedByItsTemplate() {
        Orders orders = HttpServiceProxyFactory.builderFor(WebClientAdapter.create(client))
                .build()
                .createClient(Orders.class);
        sentinel.rules().load(FlowRule.rate(host + "/api/status/{code}", 1));

        assertThat(orders.order(200).block(PATIENCE)).isEqualTo("text");
        assertThatThrownBy(() -> orders.order(201).block(PATIENCE)).isInstanceOf(FlowException.class);
    }

    @Test
    void theCallHasTheSubscribersOriginAndTheNameBeforeALoadBalancer() {
        sentinel.rules().load(AuthorityRule.allow("GET:http://orders", "app"));
        Mono<String> call = builder.filter((request, next) -> next.exchange(ClientRequest.from(request)
                        .url(URI.create("http://127.0.0.1:" + server.port() + "/api/status/200"))
                        .build()))
                .baseUrl("http://orders")
                .build()
                .get()
                .retrieve()
                .bodyToMono(String.class);

        assertThat(call.contextWrite(all -> ReactorContexts.put(all, Context.of("job", "app")))
                        .block(PATIENCE))
                .isEqualTo("text");
        assertThatThrownBy(() -> call.block(PATIENCE)).isInstanceOf(AuthorityException.class);
    }
}
