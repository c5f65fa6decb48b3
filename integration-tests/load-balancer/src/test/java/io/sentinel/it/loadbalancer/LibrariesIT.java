package io.sentinel.it.loadbalancer;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import feign.Feign;
import feign.Retryer;
import feign.hc5.ApacheHttp5Client;
import io.sentinel.EntryRequest;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.contract.Replica;
import io.sentinel.it.contract.Replica.Answer;
import io.sentinel.rule.CallRule;
import io.sentinel.spring.client.RestTemplateGuard;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.cloud.openfeign.support.SpringMvcContract;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.HttpComponentsClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;

/** What each HTTP library would send by itself when it is redirected, or when its connection is dropped. */
@SuppressWarnings("removal") // RestTemplate, on Spring 7.
class LibrariesIT extends OnAutopilot {

    /** Each follows redirects, as Spring Boot sets them up. */
    enum Library {
        URL_CONNECTION,
        JDK,
        APACHE,
        JETTY,
        REACTOR,
        REACTIVE_JDK,
        REACTIVE_APACHE,
        REACTIVE_REACTOR,
        FEIGN_URL_CONNECTION,
        FEIGN_APACHE
    }

    private interface Sender {
        int send(String method);
    }

    private final List<DisposableBean> open = new ArrayList<>();

    @AfterEach
    void closeTheClients() throws Exception {
        for (DisposableBean client : open) {
            client.destroy();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRedirectToAnotherHostIsFollowedWithoutOurHeaders(Library library) throws Exception {
        Sender sender = senderOn(library);
        Replica ours = replica("a");
        try (Replica foreign = new Replica("foreign")) {
            ours.answers(redirect(302, foreign.port()));
            foreign.answers(Answer.of(202));

            assertThat(inRequest(() -> sender.send("GET"))).isEqualTo(202);

            assertThat(ours.seen)
                    .singleElement()
                    .satisfies(seen -> assertThat(seen.headers()).containsKeys("Sentinel-caller", "Sentinel-timeout"));
            assertThat(foreign.seen)
                    .hasSize(1)
                    .flatMap(seen -> seen.headers().keySet())
                    .noneMatch(name -> name.startsWith("Sentinel"));
            assertThat(status().retries()).isZero();
        }
    }

    /** Jetty streams a body. It cannot send that again, and fails the call if a redirect comes while it is flushed. */
    @ParameterizedTest
    @EnumSource(names = {"JDK", "REACTIVE_JDK", "FEIGN_URL_CONNECTION"})
    void aRedirectKeepsOrDropsTheBodyByItsStatus(Library library) throws Exception {
        Sender sender = senderOn(library);
        Replica ours = replica("a");
        try (Replica foreign = new Replica("foreign")) {
            ours.answers(request -> redirect(request == 0 ? 303 : 307, foreign.port()));

            assertThat(inRequest(() -> sender.send("POST"))).isEqualTo(200);
            assertThat(foreign.seen.get(0))
                    .matches(seen -> seen.method().equals("GET") && seen.body().isEmpty());

            assertThat(inRequest(() -> sender.send("POST"))).isEqualTo(200);
            assertThat(foreign.seen.get(1))
                    .matches(seen -> seen.method().equals("POST") && seen.body().equals("order"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRedirectThatIsOddOrEndlessEndsAsWithoutSentinelAndIsNotRetried(Library library) throws Exception {
        Replica ours = replica("a");
        Sender guarded = senderOn(library);
        Sender plain = senderOn(library, "http://127.0.0.1:" + ours.port() + "/item");
        Map<String, IntFunction<Answer>> odd = new LinkedHashMap<>();
        odd.put("no location", request -> Answer.of(302));
        odd.put("endless", request -> new Answer(302, Map.of("Location", "/item")));
        for (String location : List.of("/item#1|2", "http://127.0.0.1:port/", "shop://127.0.0.1/")) {
            odd.put(location, request -> request == 0 ? new Answer(302, Map.of("Location", location)) : Answer.OK);
        }
        for (int status : new int[] {300, 308}) {
            odd.put("" + status, request -> request == 0 ? new Answer(status, Map.of("Location", "/item")) : Answer.OK);
        }

        SoftAssertions.assertSoftly(softly -> odd.forEach((name, answers) -> {
            ours.answers(answers);
            ours.seen.clear();
            String expected = outcomeOf(() -> plain.send("GET"));
            ours.seen.clear();
            softly.assertThat(outcomeOf(() -> inRequest(() -> guarded.send("GET"))))
                    .as(name)
                    .isEqualTo(expected);
            softly.assertThat(status().retries()).as(name).isZero();
        }));
    }

    @ParameterizedTest
    @EnumSource(names = ".*URL_CONNECTION", mode = EnumSource.Mode.MATCH_ALL)
    void aConnectionFollowsALocationThatIsNoUri(Library library) throws Exception {
        Sender sender = senderOn(library);
        Answer moved = new Answer(302, Map.of("Location", "/item?ids=1|2&off=5%"));
        replica("a").answers(request -> request == 0 ? moved : Answer.OK);

        assertThat(inRequest(() -> sender.send("GET"))).isEqualTo(200);
    }

    /** The status, or the first cause that is the library's own. */
    private static String outcomeOf(Supplier<Integer> call) {
        try {
            return call.get().toString();
        } catch (RuntimeException thrown) {
            Throwable cause = thrown;
            while (cause.getCause() != null
                    && cause.getClass().getName().matches("org.springframework.*|feign.*|.*UncheckedIOException")) {
                cause = cause.getCause();
            }
            return cause.getClass().getName();
        }
    }

    /** With a pooled connection on the same event loop, the next hop is written before the redirect is announced. */
    @Test
    void aRedirectOverAPooledConnectionCarriesNoneOfOurHeaders() throws Exception {
        ConnectionProvider pool = ConnectionProvider.create("redirects");
        LoopResources loop = LoopResources.create("redirects", 1, true);
        open.add(pool::dispose);
        open.add(loop::dispose);
        Sender sender = blocking(
                reactorFactory(reactor.netty.http.client.HttpClient.create(pool)
                        .runOn(loop)
                        .followRedirect(true)),
                null);
        try (Replica foreign = new Replica("foreign")) {
            replica("a").answers(redirect(307, foreign.port()));

            for (String method : List.of("GET", "GET", "POST", "POST")) {
                assertThat(inRequest(() -> sender.send(method))).isEqualTo(200);
            }

            assertThat(foreign.seen)
                    .hasSize(4)
                    .flatMap(seen -> seen.headers().keySet())
                    .noneMatch(name -> name.startsWith("Sentinel"));
        }
    }

    /** The connect that fails is that of the second hop, so the write has run. */
    @ParameterizedTest
    @EnumSource(names = "URL_CONNECTION", mode = EnumSource.Mode.EXCLUDE)
    void aWriteThatRedirectsToADeadHostIsNotSentAgain(Library library) throws Exception {
        Sender sender = senderOn(library);
        replica("a").answers(redirect(303, Ports.free()));

        boolean failed = fails(() -> {
            // Some versions of Reactor Netty do not follow a 303.
            return inRequest(() -> sender.send("POST")) == 303 ? 500 : 200;
        });

        assertThat(failed).isTrue();
        assertThat(requestsSeen()).isOne();
    }

    /** What was shed is the page that shows the write's result. */
    @ParameterizedTest
    @EnumSource(names = "URL_CONNECTION", mode = EnumSource.Mode.EXCLUDE)
    void aWriteWhoseRedirectIsShedIsNotSentAgain(Library library) throws Exception {
        Sender sender = senderOn(library);
        shedAfterRedirect();

        // Jetty may fail a write that is redirected, with or without Sentinel.
        assertThat(outcomeOf(() -> inRequest(() -> sender.send("POST"))))
                .matches(library == Library.JETTY ? "429|.*Exception" : "429");

        assertThat(status().retries()).isZero();
        assertThat(replicas).filteredOn(replica -> !replica.seen.isEmpty()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = "FEIGN_URL_CONNECTION", mode = EnumSource.Mode.EXCLUDE)
    void aReadWhoseRedirectIsShedGoesElsewhere(Library library) throws Exception {
        Sender sender = senderOn(library);
        shedAfterRedirect();

        assertThat(inRequest(() -> sender.send("GET"))).isEqualTo(429);
        assertThat(requestsSeen()).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource
    void anUnsafeReadWhoseRedirectIsShedIsNotSentAgain(Library library) throws Exception {
        Sender sender = senderOn(library);
        shedAfterRedirect();
        sentinel.rules().load(new CallRule("GET:.*").setRegex(true).setIdempotent(false));

        assertThat(inRequest(() -> sender.send("GET"))).isEqualTo(429);
        assertThat(requestsSeen()).isEqualTo(2);
    }

    private void shedAfterRedirect() {
        Answer moved = new Answer(302, Map.of("Location", "/item"));
        Answer shed = new Answer(429, Map.of("Sentinel-Retry", "elsewhere"));
        for (String name : List.of("a", "b")) {
            replica(name).answers(request -> request % 2 == 0 ? moved : shed);
        }
    }

    @ParameterizedTest
    @EnumSource(names = ".*URL_CONNECTION", mode = EnumSource.Mode.MATCH_NONE)
    void theBudgetCapsTheResendsOfDroppedReads(Library library) throws Exception {
        Sender sender = senderOn(library);
        replica("a").answers(Answer.HANG_UP);

        for (int i = 0; i < 12; i++) {
            assertThat(fails(() -> sender.send("GET"))).isTrue();
        }

        // The reserve is ten retries, and the waits before them may earn one more.
        assertThat(requestsSeen()).isBetween(22, 23).isEqualTo(12 + (int) status().retries());
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "REACTIVE_JDK"})
    void aReadThatARuleCallsUnsafeIsNotResent(Library library) throws Exception {
        Sender sender = senderOn(library);
        replica("a").answers(Answer.HANG_UP);
        sentinel.rules().load(new CallRule(resource(Client.REST_CLIENT, "GET")).setIdempotent(false));

        assertThat(fails(() -> sender.send("GET"))).isTrue();

        assertThat(requestsSeen()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"URL_CONNECTION", "JDK", "REACTIVE_JDK", "FEIGN_URL_CONNECTION"})
    void theDeadlineAlsoEndsTheWaitAfterARedirect(Library library) throws Exception {
        Sender sender = senderOn(library);
        Duration left = Duration.ofMillis(300);
        try (Replica foreign = new Replica("foreign")) {
            replica("a").answers(redirect(302, foreign.port()));
            hang(foreign, left);

            assertThat(fails(() -> within(EntryRequest.of("request").timeout(left), () -> sender.send("GET"))))
                    .isTrue();
        }
    }

    @Test
    void aRedirectKeepsTheApplicationsHeadersAndItsCredentialsOnlyWithinTheOrigin() {
        Replica ours = replica("a");
        try (Replica foreign = new Replica("foreign")) {
            ours.answers(request -> switch (request) {
                case 0 -> new Answer(302, Map.of("Location", "/moved"));
                case 1 -> Answer.OK;
                default -> redirect(302, foreign.port());
            });
            String url = "http://127.0.0.1:" + ours.port() + "/item";
            RestTemplate template = new RestTemplate();
            beans.getBean(RestTemplateGuard.class).addTo(template);
            sentinel.rules().load(new CallRule("GET:" + url).setIdempotent(false));
            HttpHeaders headers = new HttpHeaders();
            headers.setBearerAuth("token");
            headers.set("Trace", "7");
            Supplier<ResponseEntity<String>> call =
                    () -> template.exchange(url, HttpMethod.GET, new HttpEntity<>(headers), String.class);

            assertThat(call.get().getBody()).isEqualTo("a");
            assertThat(call.get().getBody()).isEqualTo("foreign");

            assertThat(ours.seen.get(1).headers()).containsKeys("Authorization", "Trace");
            assertThat(foreign.seen.get(0).headers()).containsKey("Trace").doesNotContainKey("Authorization");
        }
    }

    private static Answer redirect(int status, int port) {
        return new Answer(status, Map.of("Location", "http://127.0.0.1:" + port + "/item"));
    }

    private int inRequest(Supplier<Integer> call) {
        return within(EntryRequest.of("request").timeout(PATIENCE), call);
    }

    private Sender senderOn(Library library) throws Exception {
        return senderOn(library, null);
    }

    /** Given a URL, it sends there without Sentinel. */
    private Sender senderOn(Library library, String url) throws Exception {
        return switch (library) {
            case URL_CONNECTION -> blocking(new SimpleClientHttpRequestFactory(), url);
            case JDK -> blocking(new JdkClientHttpRequestFactory(jdk()), url);
            case APACHE -> blocking(new HttpComponentsClientHttpRequestFactory(), url);
            case JETTY -> blocking(new JettyClientHttpRequestFactory(), url);
            case REACTOR -> blocking(reactorFactory(reactor()), url);
            case REACTIVE_JDK -> reactive(new JdkClientHttpConnector(jdk()), url);
            case REACTIVE_APACHE -> {
                HttpComponentsClientHttpConnector connector = new HttpComponentsClientHttpConnector();
                open.add(connector::close);
                yield reactive(connector, url);
            }
            case REACTIVE_REACTOR -> reactive(new ReactorClientHttpConnector(reactor()), url);
            case FEIGN_URL_CONNECTION -> feign(Client.FEIGN_ON_URL_CONNECTION, ClientSettings.urlConnection(true), url);
            case FEIGN_APACHE -> feign(Client.FEIGN, new ApacheHttp5Client(), url);
        };
    }

    private Sender feign(Client guarded, feign.Client plain, String url) {
        if (url == null) {
            return method -> send(guarded, method, bodyFor(method));
        }
        Shop.Items items = Feign.builder()
                .contract(new SpringMvcContract())
                .client(plain)
                .retryer(Retryer.NEVER_RETRY)
                .target(Shop.Items.class, url);
        return method -> send(items, URI.create(url).resolve("/"), method, bodyFor(method));
    }

    private static HttpClient jdk() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();
    }

    private static reactor.netty.http.client.HttpClient reactor() {
        return reactor.netty.http.client.HttpClient.newConnection().followRedirect(true);
    }

    /** Spring 6.2 renamed it. */
    private static ClientHttpRequestFactory reactorFactory(reactor.netty.http.client.HttpClient client)
            throws Exception {
        String name = "org.springframework.http.client.ReactorClientHttpRequestFactory";
        return Class.forName(ClassUtils.isPresent(name, null) ? name : name.replace("ClientHttp", "NettyClient"))
                .asSubclass(ClientHttpRequestFactory.class)
                .getConstructor(reactor.netty.http.client.HttpClient.class)
                .newInstance(client);
    }

    private Sender blocking(ClientHttpRequestFactory factory, String url) {
        if (factory instanceof DisposableBean disposable) {
            open.add(disposable);
        }
        if (url != null) {
            return method -> send(RestClient.builder().requestFactory(factory), url, method, bodyFor(method));
        }
        RestClient.Builder builder = beans.getBean("balancedRestClients", RestClient.Builder.class)
                .clone()
                .requestFactory(factory);
        return method -> send(builder, "http://" + service + "/item", method, bodyFor(method));
    }

    /** The filters come from the shared builder, and the connector from a copy of a client that it has built. */
    private Sender reactive(ClientHttpConnector connector, String url) {
        WebClient client = (url != null
                        ? WebClient.builder()
                        : beans.getBean("balancedWebClients", WebClient.Builder.class))
                .build()
                .mutate()
                .clientConnector(connector)
                .build();
        return method -> {
            WebClient.RequestBodySpec request =
                    client.method(HttpMethod.valueOf(method)).uri(url != null ? url : "http://" + service + "/item");
            return (bodyFor(method) == null ? request : request.bodyValue(bodyFor(method)))
                    .exchangeToMono(response -> reactor.core.publisher.Mono.just(
                            response.statusCode().value()))
                    .block(PATIENCE);
        };
    }

    private static String bodyFor(String method) {
        return method.equals("GET") ? null : "order";
    }
}
