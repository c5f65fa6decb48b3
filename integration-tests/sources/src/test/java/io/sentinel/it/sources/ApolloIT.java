package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.ctrip.framework.apollo.ConfigService;
import com.ctrip.framework.apollo.build.ApolloInjector;
import com.ctrip.framework.apollo.core.signature.Signature;
import com.ctrip.framework.apollo.internals.ConfigServiceLocator;
import com.ctrip.framework.apollo.mockserver.ApolloTestingServer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.sentinel.datasource.apollo.ApolloStore;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.it.servers.Link;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;

/** Against the mock server of Apollo's makers. */
class ApolloIT extends SourceContract {

    private static final String SERVICE = "apollo.config-service";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** For a test that changes the server, and still needs the client to listen promptly. */
    private static final int BEFORE_OUTAGES = WITH_OUTAGE - 1;

    private ApolloTestingServer server;
    private int serverPort;

    @Override
    Link startServer() throws IOException {
        // The client has to know a loopback address before its first class loads, or it would try its default.
        Link way = new Link(0);
        way.cut();
        String url = "http://" + way.address();
        Map.of(
                        SERVICE,
                        url,
                        "apollo.meta",
                        url,
                        "app.id",
                        "orders",
                        "apollo.label",
                        "canary 1",
                        "host.ip",
                        "127.0.0.1",
                        "apollo.access-key.secret",
                        SECRET)
                .forEach(System::setProperty);
        System.setProperty("apollo.cache-dir", directory.toString());
        server = closedAtTheEnd(new ApolloTestingServer());
        server.start();
        serverPort = URI.create(System.getProperty(SERVICE)).getPort();
        way.leadTo(serverPort);
        way.restore();
        System.setProperty(SERVICE, url);
        ReflectionTestUtils.invokeMethod(ApolloInjector.getInstance(ConfigServiceLocator.class), "initConfigServices");
        return way;
    }

    @Override
    RuleStore store() {
        return new ApolloStore("application", key);
    }

    @Override
    List<String> properties() {
        return List.of("apollo.namespaceName=application", "apollo.flowRulesKey=" + key);
    }

    @Override
    void put(String document) {
        server.addOrModifyProperty("application", key, document);
    }

    @Override
    void delete() {
        // The client announces differences from what it has seen, and a key that came and went is none.
        eventually().until(() -> ConfigService.getConfig("application").getProperty(key, null) != null);
        server.deleteProperty("application", key);
    }

    @Override
    String sharedThreads() {
        return "Apollo-.*|Keep-Alive-.*";
    }

    @Test
    void theDefaultStandsInForAMissingKey() {
        attach(new ApolloStore("application", key, document("default")), NEVER);
        awaitRules("default");

        put(document("own"));

        awaitRules("own");
    }

    /** Runs against a stand-in that serves one release of any namespace, and cannot be long-polled. */
    private void withRelease(Map<String, String> configurations, ThrowingCallable test) throws Throwable {
        String release = JSON.writeValueAsString(Map.of("releaseKey", "r1", "configurations", configurations));
        withServer(
                exchange -> HttpStandIn.reply(exchange, isRead(exchange) ? 200 : 304, isRead(exchange) ? release : ""),
                test);
    }

    private static boolean isRead(HttpExchange exchange) {
        return exchange.getRequestURI().getPath().startsWith("/configs/");
    }

    private void withServer(HttpHandler handler, ThrowingCallable test) throws Throwable {
        try (HttpStandIn apollo = new HttpStandIn(handler)) {
            link.leadTo(apollo.port());
            link.cut();
            link.restore();
            test.call();
        } finally {
            link.leadTo(serverPort);
        }
    }

    @Test
    @Order(WITH_OUTAGE)
    void aNamespaceInYamlIsFlattenedAsTheClientDoes() throws Throwable {
        String yaml = "sentinel:\n  flow: |-\n    " + document("own") + "\n  list:\n    - resource: a\n";
        withRelease(Map.of("content", yaml), () -> {
            assertThat(readOnce("limits.yml", "sentinel.flow")).isEqualTo(document("own"));
            assertThat(readOnce("limits.yml", "sentinel.absent")).isEqualTo(document("default"));
            assertThat(readOnce("limits.yml", "content")).isEqualTo(yaml);
            assertThatThrownBy(() -> readOnce("limits.yml", "sentinel.list")).hasMessageContaining("holds a YAML list");
        });
        withRelease(
                Map.of("content", "a: 1\npassword: " + SECRET + ": x"),
                () -> assertThatThrownBy(() -> readOnce("limits.yml", "a"))
                        .hasMessage("the namespace is not valid YAML at line 2")
                        .hasNoCause());
    }

    private static String readOnce(String namespace, String key) throws Exception {
        try (RuleStore store = new ApolloStore(namespace, key, document("default"))) {
            return store.read(() -> {});
        }
    }

    /** With its cache on, a server gives the new release only to a request that names the release's message. */
    @Test
    @Order(BEFORE_OUTAGES)
    void aChangeIsNotHeldUpByTheServersCache() throws Throwable {
        AtomicBoolean published = new AtomicBoolean();
        String messages = "{\"details\":{\"orders+default+cached\":7}}";
        HttpHandler cachingServer = exchange -> {
            String query = exchange.getRequestURI().getQuery();
            if (isRead(exchange)) {
                String release = query.contains("messages=" + messages) ? "new" : "old";
                HttpStandIn.reply(
                        exchange,
                        200,
                        JSON.writeValueAsString(
                                Map.of("releaseKey", release, "configurations", Map.of("k", document(release)))));
            } else if (published.getAndSet(false)) {
                HttpStandIn.reply(
                        exchange,
                        200,
                        "[{\"namespaceName\": \"cached\", \"notificationId\": 7, \"messages\": " + messages + "}]");
            } else {
                HttpStandIn.reply(exchange, 304, "");
            }
        };
        withServer(cachingServer, () -> {
            attach(new ApolloStore("cached", "k"), NEVER);
            awaitRules("old");

            published.set(true);

            awaitRules("new");
        });
    }

    /** The mock server checks nothing and always sends all, so a stand-in gives the other documented answers. */
    @Test
    @Order(WITH_OUTAGE)
    void aReadIsSignedAndKeepsTheDocumentOfAnUnchangedRelease() throws Exception {
        List<String> asked = new CopyOnWriteArrayList<>();
        AtomicInteger status = new AtomicInteger(200);
        try (HttpStandIn apollo = new HttpStandIn(exchange -> {
                    String target = exchange.getRequestURI().toString();
                    String signature =
                            Signature.signature(exchange.getRequestHeaders().getFirst("Timestamp"), target, SECRET);
                    asked.add(target);
                    if (!("Apollo orders:" + signature)
                            .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                        HttpStandIn.reply(exchange, 401, "");
                    } else if (target.startsWith("/configs/orders/default/other?") && status.get() == 200) {
                        HttpStandIn.reply(
                                exchange, 200, "{\"releaseKey\": \"r1\", \"configurations\": {\"k\": \"[]\"}}");
                    } else {
                        HttpStandIn.reply(exchange, status.get() == 200 ? 304 : status.get(), "");
                    }
                });
                RuleStore store = new ApolloStore("other", "k")) {
            link.leadTo(apollo.port());
            link.cut();
            link.restore();
            assertThat(store.read(() -> {})).isEqualTo("[]");

            status.set(304);
            assertThat(store.read(() -> {})).isEqualTo("[]");
            assertThat(asked).contains("/configs/orders/default/other?releaseKey=r1&ip=127.0.0.1&label=canary%201");
            status.set(404);
            assertThatThrownBy(() -> store.read(() -> {})).hasMessageContaining("the namespace has no release");
        } finally {
            link.leadTo(serverPort);
        }
    }
}
