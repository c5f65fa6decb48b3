package io.sentinel.benchmarks.overload;

import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.websocket.servlet.WebSocketServletAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.jetty.JettyServletWebServerFactory;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.embedded.undertow.UndertowServletWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.netty.resources.LoopResources;

/** Plays an {@link Incident} over loopback against a Spring Boot application that has only autopilot turned on. */
enum RealServer {
    TOMCAT(TomcatServletWebServerFactory.class),
    JETTY(JettyServletWebServerFactory.class),
    UNDERTOW(UndertowServletWebServerFactory.class),
    NETTY(NettyReactiveWebServerFactory.class);

    /** The threads that Jetty takes from its pool to accept and select connections. */
    private static final int JETTYS_OWN_THREADS = 2;

    private static final int WARM_UP_CALLS = 1000;

    private static final Set<RealServer> WARM = new HashSet<>();

    private final Class<?> factory;

    RealServer(Class<?> factory) {
        this.factory = factory;
    }

    /** The figures of one run that lasts until {@code end} seconds. */
    List<Incident.Figure> run(Incident incident, double end) {
        List<Exchange> exchanges = incident.exchanges(SideBySide.SEED, end);
        if (WARM.add(this)) {
            warmUp(incident);
        }
        try (ConfigurableApplicationContext server = start(incident)) {
            HttpClient http = client();
            send(http, server, new Exchange("/d", "", Exchange.Use.THREAD, 0, 0))
                    .join();
            Stopwatch watch = new Stopwatch();
            useCpu(incident, watch);
            for (Exchange exchange : exchanges) {
                watch.sleepUntil(exchange.sent);
                CompletableFuture<?> unused = send(http, server, exchange).thenAccept(status -> {
                    exchange.refused = status == 429;
                    exchange.answered = status == 200 ? watch.now() : Double.POSITIVE_INFINITY;
                });
            }
            watch.sleepUntil(end + 2 * Scenario.DEADLINE);
            List<Incident.Figure> figures = incident.judge(new Incident.Result(exchanges, Incident.ONSET, end));
            server.getBean(Routes.class).over.countDown();
            return figures;
        }
    }

    private static void useCpu(Incident incident, Stopwatch watch) {
        for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
            new Thread(() -> {
                        while (incident.otherCpuUsage(watch.now()) > 0) {
                            Thread.onSpinWait();
                        }
                    })
                    .start();
        }
    }

    /** The engine of a measured run must be new, so another one warms up the JVM, refusals included. */
    private void warmUp(Incident incident) {
        try (ConfigurableApplicationContext server = start(incident)) {
            server.getBean(Sentinel.class).rules().load(FlowRule.rate("/b", 0));
            HttpClient http = client();
            for (int i = 0; i < WARM_UP_CALLS; i++) {
                Stream.of("/a", "/b", "/b")
                        .map(route -> send(http, server, new Exchange(route, "", Exchange.Use.THREAD, 0, 0)))
                        .toList()
                        .forEach(CompletableFuture::join);
            }
        }
    }

    private ConfigurableApplicationContext start(Incident incident) {
        int threads = incident.threads;
        return new SpringApplicationBuilder(Routes.class)
                .web(this == NETTY ? WebApplicationType.REACTIVE : WebApplicationType.SERVLET)
                .initializers((GenericApplicationContext context) -> register(context, threads))
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "server.tomcat.threads.max=" + threads,
                        "server.tomcat.threads.min-spare=" + Math.min(threads, 10),
                        "server.tomcat.max-keep-alive-requests=-1",
                        "server.jetty.threads.max=" + (threads + JETTYS_OWN_THREADS),
                        "server.jetty.threads.acceptors=1",
                        "server.jetty.threads.selectors=1",
                        "server.undertow.threads.worker=" + threads,
                        "spring.main.banner-mode=off",
                        // With several containers on the class path, it would set up parts of each.
                        "spring.autoconfigure.exclude=" + WebSocketServletAutoConfiguration.class.getName(),
                        "logging.level.root=off",
                        "logging.level.io.sentinel.overload=info",
                        "spring.cloud.sentinel.allow-alibaba-jars=true",
                        "spring.cloud.sentinel.autopilot.enabled=true",
                        "spring.cloud.sentinel.autopilot.tenant=query:tenant")
                .run();
    }

    private void register(GenericApplicationContext context, int threads) {
        if (this != NETTY) {
            context.registerBean(factory);
            return;
        }
        ReactorResourceFactory resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false);
        resources.setShutdownQuietPeriod(Duration.ZERO);
        resources.setLoopResourcesSupplier(() -> LoopResources.create("loop", threads, true));
        context.registerBean(ReactorResourceFactory.class, () -> resources);
        Supplier<NettyReactiveWebServerFactory> server = () -> {
            NettyReactiveWebServerFactory netty = new NettyReactiveWebServerFactory();
            netty.setResourceFactory(context.getBean(ReactorResourceFactory.class));
            return netty;
        };
        context.registerBean(NettyReactiveWebServerFactory.class, server);
    }

    private static HttpClient client() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .executor(Runnable::run)
                .build();
    }

    private static CompletableFuture<Integer> send(
            HttpClient http, ConfigurableApplicationContext server, Exchange exchange) {
        String url = "http://127.0.0.1:" + server.getEnvironment().getProperty("local.server.port") + exchange.route
                + "?use=" + exchange.use + "&seconds=" + exchange.work + "&tenant=" + exchange.tenant
                + (exchange.work == Incident.FOR_GOOD ? "&forGood" : "");
        return http.sendAsync(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding())
                .thenApply(HttpResponse::statusCode);
    }

    /** The work is a wait, so that the clients can share the machine. On Netty it blocks the loop, as computing would. */
    @EnableAutoConfiguration
    @RestController
    static class Routes {

        private final Semaphore connections = new Semaphore(Incident.CONNECTIONS, true);
        private final CountDownLatch over = new CountDownLatch(1);

        @GetMapping(
                path = {"/a", "/b", "/c", "/d"},
                params = "use!=ASYNC")
        String work(@RequestParam("use") Exchange.Use use, @RequestParam("seconds") double seconds)
                throws InterruptedException {
            int needed = use == Exchange.Use.POOL ? 1 : 0;
            if (needed > 0) {
                connections.acquire();
            }
            try {
                return over.await((long) (seconds * 1e9), TimeUnit.NANOSECONDS) ? "over" : "done";
            } finally {
                connections.release(needed);
            }
        }

        @GetMapping(
                path = {"/a", "/c"},
                params = {"use=ASYNC", "!forGood"})
        CompletableFuture<String> poll(@RequestParam("seconds") double seconds) {
            return new CompletableFuture<String>()
                    .completeOnTimeout("news", (long) (seconds * 1e9), TimeUnit.NANOSECONDS);
        }

        @GetMapping(
                path = "/a",
                params = {"use=ASYNC", "forGood"})
        SseEmitter stream() {
            return new SseEmitter(-1L);
        }
    }
}
