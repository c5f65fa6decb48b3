package io.sentinel.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.ResourceTypeConstants;
import io.sentinel.Sentinel;
import io.sentinel.SentinelBuilder;
import io.sentinel.block.BlockException;
import io.sentinel.it.contract.Patience;
import io.sentinel.it.servers.Redis;
import io.sentinel.it.servers.WithRedis;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.redis.cluster.PatientStore;
import io.sentinel.redis.cluster.RedisPermitStore;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.DashboardClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A dashboard as it runs in production: people and real applications reach it only through a proxy that ends TLS. */
@Timeout(120)
class DeploymentTest extends WithRedis {

    private static final String PASSWORD = "a password of our own";
    private static final String QUOTA =
            "{name: api, resources: [search], per: 'argument:0', limits: [10/hour, 100/day]}";

    private static Server server;
    private static TlsProxy proxy;
    private static SSLContext usualTrust;
    private static Visitor admin;
    private static Http.Reply login;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        server = Server.start(
                Clock.systemUTC(),
                "server.address=127.0.0.1",
                "server.shutdown=immediate",
                "sentinel.dashboard.data-dir=" + directory,
                "sentinel.dashboard.auth.password=" + PASSWORD);
        proxy = new TlsProxy(server.http().port(), directory);
        usualTrust = SSLContext.getDefault();
        SSLContext.setDefault(proxy.tls());
        admin = new Visitor();
        admin.get(proxy.address(), "/app/instances?app=nobody");
        login = admin.post(proxy.address(), "/login", "username", "sentinel", "password", PASSWORD);
    }

    @AfterAll
    static void stop() {
        SSLContext.setDefault(usualTrust);
        proxy.close();
        server.close();
    }

    @Test
    void aLoginStaysOnTheProxyWithASecureCookieAndThePagesGiveTheProxysAddress() {
        assertThat(login.header("Location")).startsWith("/app/instances?app=nobody");
        assertThat(login.header("Set-Cookie")).contains("SENTINEL_SESSION=", "; Secure", "; HttpOnly");
        assertThat(page("/app/instances?app=nobody")).contains("transport.dashboard=" + proxy.address() + "<");

        Http.Reply plain = new Visitor().get(server.http(), "/login");
        assertThat(plain.header("Set-Cookie")).contains("SENTINEL_SESSION=").doesNotContain("Secure");
    }

    @Test
    void aClusterRuleSavedInAFormIsOneLimitForTwoInstancesOnRedis() throws IOException {
        List<Sentinel> pair = pairOnRedis("cluster", redis());

        Http.Reply saved = admin.post(
                proxy.address(),
                "/app/rules/edit?type=flow&version=0&app=cluster",
                "resource",
                "search",
                "count",
                "10",
                "intervalSec",
                "3600",
                "clusterMode",
                "true");

        assertThat(saved.header("Location")).startsWith("/app/rules?");
        awaitRules(pair, RuleType.FLOW);
        assertThat(List.of(passed(pair.get(0), 8, "ann"), passed(pair.get(1), 8, "ann")))
                .containsExactly(8, 2);
        awaitPage("/?view=table&q=cluster", text -> text.contains("37% refused"));
    }

    @Test
    void aQuotaOnRedisIsShownOnceForAllInstancesAndResetForOneKey() throws IOException {
        List<Sentinel> pair = pairOnRedis("shared", redis());
        saveQuota("shared", pair);
        assertThat(passed(pair.get(0), 8, "ann") + passed(pair.get(1), 8, "ann"))
                .isEqualTo(10);
        assertThat(passed(pair.get(0), 10, "bob")).isEqualTo(10);

        // Permits that an instance has leased count as used until it gives them back.
        Patience.eventually(() -> assertThat(answered(lookUp("shared", "ann")))
                .containsOnlyOnce("10 in 1 h")
                .contains("10 in 1 day", "Counted together in Redis"));

        assertThat(answered(reset(lookUp("shared", "ann")))).contains(">0 in 1 h");
        Patience.eventually(() -> assertThat(passed(pair.get(1), 1, "ann")).isOne());
        assertThat(passed(pair.get(1), 1, "bob")).isZero();
    }

    @Test
    void aLocalQuotaIsShownAndResetOnEachInstance() {
        String key = "sk-<b>订单</b>&'%00-secret-9f3a";
        List<Sentinel> pair = List.of(instance("local", "a"), instance("local", "b"));
        saveQuota("local", pair);
        passed(pair.get(0), 12, key);
        passed(pair.get(1), 3, key);

        String answers = lookUp("local", key);

        assertThat(answered(answers))
                .containsSubsequence("••••9f3a", ">a<", "10 in 1 h", "Counts alone", ">b<", "3 in 1 h");
        assertThat(answers + page(answers)).doesNotContain("secret-9f3a");
        answered(reset(answers));
        assertThat(pair).allSatisfy(each -> assertThat(passed(each, 12, key)).isEqualTo(10));
    }

    @Test
    void rpcCallsAndTheRoutesOfAGatewayReachTheMapWithoutAutopilot() throws BlockException {
        Sentinel provider = instance("stock", "a");
        Sentinel gateway = closing(Sentinel.builder().appName("edge").build());
        gateway.rules()
                .attach(DashboardClient.builder()
                        .dashboards(proxy.address())
                        .token(Http.TOKEN)
                        .routes(() -> Map.of(
                                "to-orders",
                                URI.create("lb://user:s3cret@ORDERS"),
                                "own",
                                URI.create("forward://stock")))
                        .build(gateway));
        Sentinel consumer = instance("orders", "a");

        consumer.entry(rpc("com.example.Stock")).close();
        provider.entry(rpc("com.example.Stock").type(EntryType.IN).context(Context.of("rpc", "billing")))
                .close();

        String table = awaitPage(
                "/?view=table",
                text -> List.of("edge → orders", "orders → stock", "billing → stock").stream()
                        .allMatch(text::contains));
        assertThat(table).doesNotContain("s3cret", "edge → stock");
    }

    @Test
    void anInstanceThatAutopilotEjectsIsShownOnTheCall() throws BlockException {
        Sentinel caller = connect(
                Sentinel.builder()
                        .appName("careful")
                        .outbound(OutboundSettings.builder().instances(true).build()),
                "a");
        String resource = "GET:http://flaky/items";

        await().atMost(Patience.PATIENCE).pollInterval(Duration.ofMillis(5)).until(() -> {
            caller.entry(resource).close();
            RemoteCall call = caller.outbound().call("flaky", resource, null, true);
            String address = call.choose(List.of("10.0.0.1:80", "10.0.0.2:80"), each -> each);
            call.begin(address).end(address.equals("10.0.0.2:80") ? AttemptResult.FAILURE : AttemptResult.SUCCESS);
            return caller.outbound().status().services().get(0).ejections() > 0;
        });

        awaitPage("/?view=table&q=careful", text -> text.contains("10.0.0.2:80 is ejected for failing"));
    }

    private static EntryRequest rpc(String service) {
        return EntryRequest.of(service).resourceType(ResourceTypeConstants.COMMON_RPC);
    }

    private Sentinel instance(String app, String id) {
        return connect(Sentinel.builder().appName(app), id);
    }

    private Sentinel connect(SentinelBuilder builder, String id) {
        Sentinel engine = closing(builder.build());
        engine.rules()
                .attach(DashboardClient.builder()
                        .dashboards(proxy.address())
                        .token(Http.TOKEN)
                        .instanceId(id)
                        .build(engine));
        return engine;
    }

    private List<Sentinel> pairOnRedis(String app, Redis redis) {
        List<RedisPermitStore> stores =
                List.of(closing(PatientStore.on(redis.uri(), app)), closing(PatientStore.on(redis.uri(), app)));
        List<Sentinel> pair = List.of(instance(app, "a"), instance(app, "b"));
        for (int i = 0; i < 2; i++) {
            pair.get(i).extensions().setPermitStore(stores.get(i));
            stores.get(i).start();
        }
        Patience.eventually(() -> assertThat(stores).allMatch(store -> store.isSharing() && store.instances() == 2));
        return pair;
    }

    private static void saveQuota(String app, List<Sentinel> instances) {
        server.http()
                .send(
                        "PUT",
                        "/api/v1/apps/" + app + "/rules/quota",
                        QUOTA,
                        "Authorization",
                        Http.basic("sentinel:" + PASSWORD),
                        "Content-Type",
                        "application/yaml")
                .ok();
        awaitRules(instances, RuleType.QUOTA);
        awaitPage("/app/instances?app=" + app, text -> text.contains(">a<") && text.contains(">b<"));
    }

    private static void awaitRules(List<Sentinel> instances, RuleType<?> type) {
        Patience.eventually(() -> assertThat(instances)
                .noneMatch(each -> each.rules().inForce(type).isEmpty()));
    }

    private static int passed(Sentinel instance, int calls, String key) {
        return IntStream.range(0, calls)
                .map(call -> {
                    try {
                        instance.entry(EntryRequest.of("search").args(key)).close();
                        return 1;
                    } catch (BlockException refused) {
                        return 0;
                    }
                })
                .sum();
    }

    /** Returns the address of the answers. */
    private static String lookUp(String app, String key) {
        return admin.post(proxy.address(), "/app/quota?name=api&app=" + app, "key", key)
                .header("Location");
    }

    private static String reset(String answers) {
        return admin.post(proxy.address(), answers.replace("/app/quota?", "/app/quota/reset?"))
                .header("Location");
    }

    private static String answered(String answers) {
        return awaitPage(
                answers,
                text -> text.contains("id=\"usage\"") && !text.contains("Waiting for") && !text.contains("too old"));
    }

    private static String awaitPage(String path, Predicate<String> expected) {
        return await().atMost(Patience.PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .until(() -> page(path), expected);
    }

    private static String page(String path) {
        return admin.get(proxy.address(), path).ok().response().body();
    }
}
