package io.sentinel.it.clients;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import feign.Client;
import feign.Response;
import feign.Util;
import io.micrometer.observation.GlobalObservationConvention;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.sentinel.Sentinel;
import io.sentinel.time.ManualTimeSource;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.openfeign.FeignClientBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.SpringVersion;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.RequestEntity;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.observation.ClientRequestObservationContext;
import org.springframework.http.client.observation.DefaultClientRequestObservationConvention;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** With no rule, each client sends the same bytes and gives the same results with the starter as without it. */
@Timeout(120)
@SuppressWarnings("removal") // Spring 7 means to remove RestTemplate.
class DifferentialIT {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final List<String> TEXTS = List.of("a+b", "a b&c=d", "50%", "a/b;c", "é中", "{x}", "");
    private static final List<String> PATHS =
            List.of("ok", "204", "304", "401", "404", "444", "500", "moved", "odd", "truncated", "dropped");

    /** What these clients throw for a body that breaks off depends on whether its reader has subscribed by then. */
    private static final Pattern RACY = Pattern.compile("(?s)GET /truncated.*(HttpAsyncClient|Java-http-client)");

    private static final ClientHttpRequestInterceptor SIGNING = (request, body, execution) -> {
        request.getHeaders().add("X-Length", Integer.toString(body.length));
        return execution.execute(request, body);
    };

    enum Transport {
        BOOTS_CHOICE(() -> null),
        JDK(JdkClientHttpRequestFactory::new),
        URL_CONNECTION(SimpleClientHttpRequestFactory::new),
        INTERCEPTED(() -> null);

        @SuppressWarnings("ImmutableEnumChecker") // The suppliers have no state.
        private final Supplier<ClientHttpRequestFactory> factory;

        Transport(Supplier<ClientHttpRequestFactory> factory) {
            this.factory = factory;
        }

        RestTemplate template(ApplicationContext application) {
            RestTemplate template = Defaults.template(application);
            ClientHttpRequestFactory chosen = factory.get();
            if (chosen != null) {
                template.setRequestFactory(chosen);
            }
            if (this == INTERCEPTED) {
                template.getInterceptors().add(SIGNING);
            }
            return template;
        }

        RestClient client(ApplicationContext application) {
            RestClient.Builder builder = application.getBean(RestClient.Builder.class);
            ClientHttpRequestFactory chosen = factory.get();
            if (chosen != null) {
                builder.requestFactory(chosen);
            }
            if (this == INTERCEPTED) {
                builder.requestInterceptor(SIGNING);
            }
            return builder.baseUrl(Wire.URL).build();
        }
    }

    @ParameterizedTest
    @EnumSource
    void restTemplate(Transport transport) {
        assertNoDifference(application -> callsOf(transport.template(application)));
    }

    @ParameterizedTest
    @EnumSource
    void restClient(Transport transport) {
        assertNoDifference(application -> callsOf(transport.client(application)));
    }

    @Test
    void aRestClientThatIsMadeFromATemplate() {
        assertNoDifference(application -> {
            RestTemplate template = Defaults.template(application);
            List<Callable<?>> calls =
                    callsOf(RestClient.builder(template).baseUrl(Wire.URL).build());
            calls.add(() -> RestClientIT.get(RestClient.create(template), Wire.URL + "/ok?q={q}", "a+b"));
            return calls;
        });
    }

    @Test
    void aTemplateKeepsItsPartsAndTakesDefaultVariables() {
        assertNoDifference(application -> {
            RestTemplate template = Defaults.template(application);
            template.setDefaultUriVariables(Map.of("tenant", "a+b"));
            return List.of(
                    () -> template.getRequestFactory().getClass(),
                    () -> template.getUriTemplateHandler().getClass(),
                    template::getInterceptors,
                    () -> template.getForObject(Wire.URL + "/ok/{tenant}", String.class, Map.of()));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void webClient(boolean onTheJdk) {
        assertNoDifference(application -> {
            WebClient.Builder builder = application.getBean(WebClient.Builder.class);
            if (onTheJdk) {
                builder.clientConnector(new JdkClientHttpConnector());
            }
            return callsOf(builder.baseUrl(Wire.URL).build());
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void feign(boolean onUrlConnection) {
        assertNoDifference(application -> callsOf(
                onUrlConnection
                        ? new FeignClientBuilder(application)
                                .forType(Defaults.Calls.class, "plain")
                                .url(Wire.URL)
                                .customize(builder -> builder.client(new Client.Default(null, null)))
                                .build()
                        : application.getBean(Defaults.Remote.class)));
    }

    @Test
    void apacheStillRetriesWhatIsNoRefusal() {
        List<String> seen = assertNoDifference(application ->
                List.of(() -> application.getBean(Defaults.Remote.class).get("busy")));

        assertThat(seen).filteredOn(line -> line.startsWith("GET /busy")).hasSize(2);
        assertThat(seen).anyMatch(line -> line.contains("RetryableException"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "own", "global", "disabled"})
    void theApplicationsObservations(String convention) {
        List<String> seen = assertNoDifference(application -> {
            Recorder recorder = new Recorder(convention);
            RestTemplate template = Defaults.template(application);
            template.setObservationRegistry(recorder.registry);
            RestClient.Builder builder =
                    application.getBean(RestClient.Builder.class).observationRegistry(recorder.registry);
            if (convention.equals("own")) {
                template.setObservationConvention(new DefaultClientRequestObservationConvention("own"));
                builder.observationConvention(new DefaultClientRequestObservationConvention("own"));
            }
            RestClient client = builder.build();
            List<Callable<?>> calls = new ArrayList<>();
            for (String path : List.of("ok", "500", "dropped")) {
                calls.add(recorder.within(() -> template.getForObject(Wire.URL + "/{p}", String.class, path)));
                calls.add(recorder.within(() -> RestClientIT.get(client, Wire.URL + "/{p}", path)));
            }
            calls.add(() -> recorder.events);
            return calls;
        });

        String name = convention.equals("default") ? "http.client.requests" : convention;
        assertThat(seen.get(seen.size() - 1).contains("stop " + name)).isEqualTo(!convention.equals("disabled"));
    }

    /** Notes what an application's handler is told, and adds a header as a tracer does. */
    private static final class Recorder implements ObservationHandler<Observation.Context> {

        final ObservationRegistry registry = ObservationRegistry.create();
        final List<String> events = new ArrayList<>();

        Recorder(String convention) {
            class Global extends DefaultClientRequestObservationConvention
                    implements GlobalObservationConvention<ClientRequestObservationContext> {
                Global() {
                    super("global");
                }
            }
            registry.observationConfig()
                    .observationHandler(this)
                    .observationPredicate((name, context) -> name.equals("outer") || !convention.equals("disabled"));
            if (convention.equals("global")) {
                registry.observationConfig().observationConvention(new Global());
            }
        }

        Callable<?> within(Supplier<?> call) {
            return () -> Observation.createNotStarted("outer", registry).observe(call);
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof ClientRequestObservationContext;
        }

        @Override
        public void onStart(Observation.Context context) {
            ((ClientRequestObservationContext) context)
                    .getCarrier()
                    .getHeaders()
                    .add("X-Trace", "1");
            note("start", context);
        }

        @Override
        public void onScopeOpened(Observation.Context context) {
            note("open", context);
        }

        @Override
        public void onError(Observation.Context context) {
            note("error", context);
        }

        @Override
        public void onStop(Observation.Context context) {
            note("stop", context);
        }

        private void note(String event, Observation.Context context) {
            events.add(event + " " + context.getName() + " " + context.getContextualName() + context.getAllKeyValues()
                    + " in " + context.getParentObservation().getContextView().getName()
                    + ", current "
                    + registry.getCurrentObservation().getContext().getName() + "\n");
        }
    }

    private static List<Callable<?>> callsOf(RestTemplate template) {
        List<Callable<?>> calls = new ArrayList<>();
        for (String text : TEXTS) {
            calls.add(() -> template.getForObject(Wire.URL + "/ok/{a}?q={b}", String.class, text, text));
        }
        for (String path : PATHS) {
            calls.add(() -> template.getForEntity(Wire.URL + "/" + path, String.class));
        }
        for (Supplier<Object> body : bodies()) {
            calls.add(() -> template.exchange(
                    RequestEntity.put(Wire.URL + "/ok")
                            .header("X-Tag", "a", "b")
                            .body(body.get()),
                    String.class));
        }
        calls.add(() -> template.getForObject(URI.create(Wire.URL + "/ok/a%2Fb?q=a+b%26"), String.class));
        calls.add(() -> template.exchange(
                RequestEntity.post(Wire.URL + "/ok")
                        .contentType(MediaType.APPLICATION_FORM_URLENCODED)
                        .body(new LinkedMultiValueMap<>(Map.of("a", List.of("b+c", "d e")))),
                String.class));
        calls.add(() -> template.getForObject(Wire.URL + "/json", int[].class));
        calls.add(() -> template.getForObject(Wire.URL + "/{missing}", String.class));
        calls.add(() -> template.getForObject("/relative", String.class));
        calls.add(() -> template.exchange(Wire.URL + "/ok", HttpMethod.DELETE, null, Void.class));
        return calls;
    }

    private static List<Callable<?>> callsOf(RestClient client) {
        List<Callable<?>> calls = new ArrayList<>();
        for (String text : TEXTS) {
            calls.add(() -> RestClientIT.get(client, "/ok/{a}?q={b}", text, text));
        }
        for (String path : PATHS) {
            calls.add(() -> client.get().uri("/" + path).retrieve().toEntity(String.class));
        }
        for (Supplier<Object> body : bodies()) {
            calls.add(() -> client.put()
                    .uri("/ok")
                    .header("X-Tag", "a", "b")
                    .body(body.get())
                    .retrieve()
                    .toBodilessEntity());
        }
        calls.add(() -> client.get()
                .uri(URI.create(Wire.URL + "/ok/a%2Fb?q=a+b%26"))
                .exchange((request, response) -> response.getStatusText()));
        calls.add(() -> client.get().uri("/json").retrieve().body(int[].class));
        calls.add(() -> RestClientIT.get(client, "/{missing}"));
        calls.add(() -> client.mutate()
                .defaultHeader("X-Tag", "c")
                .build()
                .delete()
                .uri(uri -> uri.path("/ok").queryParam("q", "a+b").build())
                .retrieve()
                .toBodilessEntity());
        return calls;
    }

    private static List<Callable<?>> callsOf(WebClient client) {
        List<Mono<?>> calls = new ArrayList<>();
        for (String text : TEXTS) {
            calls.add(client.get().uri("/ok/{a}?q={b}", text, text).retrieve().bodyToMono(String.class));
        }
        for (String path : PATHS) {
            calls.add(client.get().uri("/" + path).retrieve().toEntity(String.class));
        }
        calls.add(client.put()
                .uri("/ok")
                .header("X-Tag", "a", "b")
                .cookie("c", "d")
                .bodyValue(Map.of("a", "é"))
                .retrieve()
                .toBodilessEntity());
        calls.add(client.post()
                .uri("/ok")
                .body(Flux.just("streamed"), String.class)
                .retrieve()
                .bodyToMono(Void.class));
        calls.add(client.get()
                .uri(URI.create(Wire.URL + "/ok/a%2Fb?q=a+b%26"))
                .exchangeToMono(response -> Mono.just(response.cookies())));
        calls.add(client.get().uri("/json").retrieve().bodyToMono(int[].class));
        return calls.stream()
                .<Callable<?>>map(call -> () -> call.block(PATIENCE))
                .toList();
    }

    private static List<Callable<?>> callsOf(Defaults.Calls client) {
        List<Callable<?>> calls = new ArrayList<>();
        for (String text : TEXTS) {
            calls.add(() -> client.find(text, List.of(text, "b"), List.of("a", "b")));
        }
        for (String path : PATHS) {
            calls.add(() -> client.get(path));
        }
        calls.add(() -> client.post("ok", Map.of("a", "é")));
        calls.add(() -> client.at(URI.create(Wire.URL + "/ok/a%2Fb")));
        calls.add(client::numbers);
        calls.add(client::toString);
        calls.add(() -> {
            try (Response response = client.raw("500")) {
                return response.headers() + Util.toString(response.body().asReader(Util.UTF_8));
            }
        });
        return calls;
    }

    private static List<Supplier<Object>> bodies() {
        return List.of(
                () -> "text é",
                () -> new byte[] {0, -1},
                () -> Map.of("a", "é"),
                () -> new InputStreamResource(new ByteArrayInputStream(new byte[] {1, 2, 3})),
                Object::new);
    }

    /** Gives what both applications saw, after checking that only one of them was guarded. */
    private static List<String> assertNoDifference(Function<ApplicationContext, List<Callable<?>>> calls) {
        assertThat(Defaults.UNGUARDED.obtain().getBeansOfType(Sentinel.class)).isEmpty();
        List<String> expected = transcript(calls.apply(Defaults.UNGUARDED.obtain()));
        Sentinel sentinel = Defaults.GUARDED.obtain().getBean(Sentinel.class);
        Defaults.GUARDED.obtain().getBean(ManualTimeSource.class).advance(Duration.ofSeconds(62));

        List<String> guarded = transcript(calls.apply(Defaults.GUARDED.obtain()));
        for (int i = 0; i < Math.min(expected.size(), guarded.size()); i++) {
            assertThat(guarded.get(i)).as("line " + i).isEqualTo(expected.get(i));
        }
        assertThat(guarded).hasSameSizeAs(expected);
        assertThat(expected).anyMatch(line -> line.contains(" HTTP/1.1\r\n"));
        assertThat(sentinel.statistics().resources().values())
                .anyMatch(traffic -> traffic.lastMinute().passed() > 0);
        if (sentinel.statistics().resource("GET:" + Wire.URL + "/odd").inFlight() > 0
                && SpringVersion.getVersion().startsWith("6.1.")) {
            giveUpOpenResponses();
        }
        eventually(() ->
                assertThat(sentinel.statistics().resources().values()).allMatch(traffic -> traffic.inFlight() == 0));
        return expected;
    }

    /** The RestClient of Spring 6.1 never closes a response whose content type it cannot parse. */
    private static void giveUpOpenResponses() {
        Defaults.GUARDED.obtain().getBean(ManualTimeSource.class).advance(Duration.ofSeconds(10));
        Defaults.template(Defaults.GUARDED.obtain()).getForObject(Wire.URL + "/ok", String.class);
    }

    private static List<String> transcript(List<Callable<?>> calls) {
        Wire.take();
        List<String> lines = new ArrayList<>();
        for (Callable<?> call : calls) {
            try {
                lines.add(String.valueOf(call.call()));
                lines.addAll(Wire.take());
            } catch (Exception thrown) {
                List<String> requests = Wire.take();
                lines.add(requests.stream().anyMatch(RACY.asPredicate()) ? "broke off" : describe(thrown));
                lines.addAll(requests);
            }
        }
        return lines;
    }

    /** The messages of I/O errors depend on timing, so only those of errors with a status are compared. */
    private static String describe(Exception thrown) {
        Throwable cause = thrown.getCause();
        return thrown.getClass().getName() + ": "
                + (cause == null ? thrown.getMessage() : cause.getClass().getName());
    }
}
