package io.sentinel.envoy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.UInt64Value;
import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitRequest;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.envoyproxy.envoy.type.v3.RateLimitUnit;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.stub.ClientCalls;
import io.sentinel.it.contract.Ports;
import io.sentinel.time.ManualTimeSource;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class RateLimitServerTest {

    private static final String LIMITS = """
            domain: shop
            descriptors:
              - {key: user, rate_limit: {unit: day, requests_per_unit: 2, name: everyone}}
              - {key: user, value: admin, rate_limit: {unlimited: true}}
              - {key: user, value: "test-*", rate_limit: {unit: hour, requests_per_unit: 1}}
              - {key: plan, value: gold, rate_limit: {unit: minute, requests_per_unit: 5, replaces: [{name: everyone}]}}
              - {key: plan, value: staff, rate_limit: {unlimited: true, replaces: [{name: everyone}]}}
              - {key: tokens, rate_limit: {unit: hour, requests_per_unit: 1000}}
              - key: tier
                value: free
                descriptors:
                  - {key: path, shadow_mode: true, rate_limit: {unit: second, requests_per_unit: 1}}
            """;

    @TempDir
    Path temp;

    private final ManualTimeSource time = new ManualTimeSource();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private Path rules;
    private RateLimitServer server;
    private ManagedChannel channel;

    @BeforeEach
    void writeRules() throws IOException {
        rules = Files.createDirectory(temp.resolve("rules"));
        Files.writeString(rules.resolve("shop.yaml"), LIMITS);
        Files.writeString(
                rules.resolve("mesh.yml"),
                "domain: mesh\ndescriptors:\n  - resources: [{key: from, value: a}, {key: to, value: b}]\n    count: 3\n    note: ignored\n");
    }

    private void start(Map<Setting, String> more) throws IOException {
        Map<Setting, String> settings = new HashMap<>(
                Map.of(Setting.RULE_FILE_PATH, rules.toString(), Setting.GRPC_PORT, "0", Setting.METRICS_PORT, "0"));
        settings.putAll(more);
        server = new RateLimitServer(settings, time);
        open.push(server);
        connect(InsecureChannelCredentials.create());
    }

    private void connect(ChannelCredentials credentials) {
        ManagedChannel opened = Grpc.newChannelBuilderForAddress("127.0.0.1", server.grpc.getPort(), credentials)
                .build();
        open.push(opened::shutdownNow);
        channel = opened;
    }

    @AfterEach
    void stop() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    /** Each descriptor is written {@code key=value,key=value}. */
    private static RateLimitRequest.Builder request(String domain, String... descriptors) {
        RateLimitRequest.Builder request = RateLimitRequest.newBuilder().setDomain(domain);
        for (String descriptor : descriptors) {
            RateLimitDescriptor.Builder entries = request.addDescriptorsBuilder();
            Stream.of(descriptor.split(","))
                    .map(entry -> entry.split("=", 2))
                    .forEach(entry ->
                            entries.addEntriesBuilder().setKey(entry[0]).setValue(entry[1]));
        }
        return request;
    }

    private RateLimitResponse ask(RateLimitRequest.Builder request) {
        return RateLimitServiceGrpc.newBlockingStub(channel).shouldRateLimit(request.build());
    }

    private long passed(int attempts, String domain, String... descriptors) {
        return Stream.generate(() -> ask(request(domain, descriptors)))
                .limit(attempts)
                .filter(reply -> reply.getOverallCode() == Code.OK)
                .count();
    }

    private static Stream<String> shown(RateLimitResponse reply) {
        return reply.getStatusesList().stream()
                .map(status -> !status.hasCurrentLimit()
                        ? status.getCode().name()
                        : status.getCode() + " " + status.getLimitRemaining() + "/"
                                + status.getCurrentLimit().getRequestsPerUnit() + " a "
                                + status.getCurrentLimit().getUnit() + " "
                                + status.getDurationUntilReset().getSeconds());
    }

    private String metrics() throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + server.metrics.getPort() + "/metrics")
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Test
    void repliesCarryTheLimitTheRemainderAndTheResetOfEachDescriptor() throws IOException {
        start(Map.of());
        assertThat(shown(ask(request("shop", "plan=gold").setHitsAddend(4)))).containsExactly("OK 1/5 a MINUTE 60");
        time.advance(Duration.ofSeconds(20));

        RateLimitResponse reply = ask(request("shop", "plan=gold", "unknown=x", "user=test-1", "plan=gold"));

        assertThat(reply.getOverallCode()).isEqualTo(Code.OVER_LIMIT);
        assertThat(shown(reply))
                .containsExactly("OK 0/5 a MINUTE 40", "OK", "OK 0/1 a HOUR 3600", "OVER_LIMIT 0/5 a MINUTE 40");
        assertThatThrownBy(() -> ask(request("shop", "plan=gold").setHitsAddend(-1)))
                .hasMessageStartingWith("INVALID_ARGUMENT");
    }

    @Test
    void theMostSpecificWholeMatchAppliesAndEachValueCountsApart() throws IOException {
        start(Map.of());
        assertThat(Stream.of(
                                "user=a",
                                "user=b",
                                "user=",
                                "user=admin",
                                "user=test-1",
                                "user=test-2",
                                "user=a,extra=x",
                                "tier=free")
                        .map(descriptor -> passed(9, "shop", descriptor)))
                .containsExactly(2L, 2L, 2L, 9L, 1L, 1L, 9L, 9L);
        assertThat(passed(9, "shop", "user=a", "plan=gold")).isEqualTo(5);
        assertThat(List.of(
                        passed(9, "mesh", "from=a,to=b"),
                        passed(9, "mesh", "to=b,from=a"),
                        passed(9, "other", "user=a")))
                .containsExactly(3L, 9L, 9L);
    }

    /** What Envoy sends with {@code apply_on_stream_done}: a check, and the cost if the check has passed. */
    private Code checkThenCharge(String descriptor, int cost) {
        Code check = charge(descriptor, 0);
        if (check == Code.OK) {
            charge(descriptor, cost);
        }
        return check;
    }

    private Code charge(String descriptor, long hits) {
        RateLimitRequest.Builder request = request("shop", descriptor);
        request.getDescriptorsBuilder(0).setHitsAddend(UInt64Value.of(hits));
        return ask(request).getOverallCode();
    }

    @ParameterizedTest
    @CsvSource({"400, 3", "500, 2", "5000, 1", "999, 2"})
    void aBudgetThatIsChargedAfterTheResponseHolds(int cost, int served) throws IOException {
        start(Map.of());
        assertThat(Stream.generate(() -> checkThenCharge("tokens=a", cost)).limit(6))
                .containsExactlyElementsOf(IntStream.range(0, 6)
                        .mapToObj(call -> call < served ? Code.OK : Code.OVER_LIMIT)
                        .toList());
        assertThat(checkThenCharge("tokens=b", cost)).isEqualTo(Code.OK);
        time.advance(Duration.ofMinutes(62));
        assertThat(checkThenCharge("tokens=a", cost)).isEqualTo(Code.OK);
    }

    @Test
    void aCostBeyondAnIntSpendsTheBudget() throws IOException {
        start(Map.of());
        assertThat(charge("tokens=a", 5_000_000_000L)).isEqualTo(Code.OVER_LIMIT);
        assertThat(charge("tokens=a", 0)).isEqualTo(Code.OVER_LIMIT);
    }

    @Test
    void aChargeThatDoesNotFitIsOverTheLimitAndCountedOnce() throws IOException {
        start(Map.of());
        assertThat(Stream.of(400, 400, 400, 1).map(hits -> charge("tokens=a", hits)))
                .containsExactly(Code.OK, Code.OK, Code.OVER_LIMIT, Code.OVER_LIMIT);
        assertThat(metrics())
                .contains(
                        "{limit=\"shop/tokens\",result=\"ok\"} 800",
                        "{limit=\"shop/tokens\",result=\"over_limit\"} 401");
        assertThat(Stream.of(5, 0, 5).map(hits -> charge("tier=free,path=/", hits)))
                .containsOnly(Code.OK);
    }

    @Test
    void anUnlimitedEntryExemptsFromTheLimitThatItReplaces() throws IOException {
        start(Map.of());
        assertThat(passed(9, "shop", "user=a", "plan=staff")).isEqualTo(9);
        assertThat(passed(9, "shop", "user=a")).isEqualTo(2);
        assertThat(Integer.toUnsignedLong(
                        ask(request("shop", "plan=staff")).getStatuses(0).getLimitRemaining()))
                .isEqualTo(4_294_967_295L);
    }

    private long passedWithOwnLimit(int attempts, String domain, String descriptor, int count, RateLimitUnit unit) {
        RateLimitRequest.Builder request = request(domain, descriptor);
        request.getDescriptorsBuilder(0)
                .getLimitBuilder()
                .setRequestsPerUnit(count)
                .setUnit(unit);
        return Stream.generate(() -> ask(request))
                .limit(attempts)
                .filter(reply -> reply.getOverallCode() == Code.OK)
                .count();
    }

    @Test
    void aDescriptorsOwnLimitTakesThePlaceOfTheFilesInAKnownDomain() throws IOException {
        start(Map.of());
        assertThat(Stream.of("user=a", "user=a", "user=b", "unlisted=a", "user=admin")
                        .map(descriptor -> passedWithOwnLimit(9, "shop", descriptor, 4, RateLimitUnit.HOUR)))
                .containsExactly(4L, 0L, 4L, 4L, 4L);
        assertThat(passedWithOwnLimit(9, "shop", "user=c", 0, RateLimitUnit.SECOND))
                .isZero();
        assertThat(passedWithOwnLimit(9, "other", "user=a", 4, RateLimitUnit.HOUR))
                .isEqualTo(9);
        assertThat(passedWithOwnLimit(9, "shop", "user=d", 4, RateLimitUnit.YEAR))
                .isEqualTo(2);
        assertThat(metrics()).contains("{limit=\"shop/*\",result=\"ok\"} 16");

        time.advance(Duration.ofMinutes(59));
        assertThat(passedWithOwnLimit(9, "shop", "user=a", 4, RateLimitUnit.HOUR))
                .isZero();
    }

    @Test
    void pastTheBoundOnOwnLimitsTheFilesApplyUntilSomeAreIdle() throws IOException {
        start(Map.of());
        for (int count = 1; count <= Overrides.MAX_IN_USE; count++) {
            passedWithOwnLimit(1, "shop", "user=many", count, RateLimitUnit.SECOND);
        }
        assertThat(passedWithOwnLimit(9, "shop", "user=a", 4, RateLimitUnit.HOUR))
                .isEqualTo(2);
        time.advance(Duration.ofMinutes(2));
        assertThat(passedWithOwnLimit(9, "shop", "user=b", 4, RateLimitUnit.HOUR))
                .isEqualTo(4);
    }

    @Test
    void aFileThatIsReadHalfWrittenChangesNothing() throws IOException {
        start(Map.of());
        Files.writeString(rules.resolve("shop.yaml"), LIMITS.substring(0, LIMITS.indexOf("  - {key: plan")));
        time.advance(Duration.ofSeconds(1));
        assertThat(passed(9, "shop", "plan=gold")).isEqualTo(5);
    }

    @Test
    void shadowLimitsRefuseNothingAndShowInMetricsThatHoldNoValue() throws IOException {
        start(Map.of());
        assertThat(List.of(passed(4, "shop", "tier=free,path=/s3cret"), passed(3, "shop", "user=s3cret")))
                .containsExactly(4L, 2L);
        assertThat(metrics())
                .contains(
                        "sentinel_rls_hits_total{limit=\"shop/tier=free/path\",result=\"shadow\"} 3",
                        "sentinel_rls_hits_total{limit=\"shop/user\",result=\"over_limit\"} 1")
                .doesNotContain("s3cret");
    }

    @Test
    void bothFormatsReloadKeepingUsageAndAFaultKeepsTheLastGoodLimits() throws IOException {
        start(Map.of());
        assertThat(passed(9, "shop", "user=a")).isEqualTo(2);
        Files.writeString(rules.resolve("shop.yaml"), LIMITS.replace("2, name", "6, name"));
        Files.writeString(
                rules.resolve("mesh.yml"), "domain: mesh\ndescriptors: [{resources: [{key: to, value: b}], count: 0}]");
        time.advance(Duration.ofSeconds(2));
        assertThat(List.of(passed(9, "shop", "user=a"), passed(9, "mesh", "to=b")))
                .containsExactly(4L, 0L);

        Files.writeString(rules.resolve("shop.yaml"), "");
        time.advance(Duration.ofSeconds(2));
        assertThat(passed(9, "shop", "user=b")).isEqualTo(6);
        assertThat(metrics()).contains("sentinel_rls_rules_faulty 1");
        assertThatThrownBy(() -> start(Map.of())).hasMessageStartingWith("shop.yaml is empty");
    }

    @Test
    void itListensOnLoopbackWithHealthReflectionAndTheOlderService() throws Exception {
        start(Map.of());
        assertThat(((InetSocketAddress) server.grpc.getListenSockets().get(0))
                        .getAddress()
                        .isLoopbackAddress())
                .isTrue();
        assertThat(List.of("", "ratelimit", RateLimitServiceGrpc.SERVICE_NAME))
                .map(service -> HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.newBuilder()
                                .setService(service)
                                .build())
                        .getStatus())
                .containsOnly(HealthCheckResponse.ServingStatus.SERVING);
        assertThat(ClientCalls.blockingUnaryCall(
                                channel,
                                ServerReflectionGrpc.getServerReflectionInfoMethod(),
                                CallOptions.DEFAULT,
                                ServerReflectionRequest.newBuilder()
                                        .setListServices("")
                                        .build())
                        .toString())
                .contains(RateLimitServiceGrpc.SERVICE_NAME);

        var old = io.envoyproxy.envoy.service.ratelimit.v2.RateLimitRequest.parseFrom(
                request("shop", "user=a").build().toByteString());
        assertThat(io.envoyproxy.envoy.service.ratelimit.v2.RateLimitServiceGrpc.newBlockingStub(channel)
                        .shouldRateLimit(old)
                        .getStatuses(0)
                        .getLimitRemaining())
                .isOne();
    }

    @Test
    void tlsCanRequireAClientCertificateAndIsNeverHalfOn() throws Exception {
        File certificate = temp.resolve("tls.crt").toFile();
        File key = temp.resolve("tls.key").toFile();
        run(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=rls",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1",
                        "-keyout",
                        key.toString(),
                        "-out",
                        certificate.toString())
                .waitFor();
        assertThatThrownBy(() -> start(Map.of(Setting.TLS_CERTIFICATE, certificate.toString())))
                .hasMessage("SENTINEL_RLS_TLS_KEY is not set");

        start(Map.of(
                Setting.TLS_CERTIFICATE,
                certificate.toString(),
                Setting.TLS_KEY,
                key.toString(),
                Setting.TLS_CLIENT_CA,
                certificate.toString()));
        assertThatThrownBy(() -> passed(1, "shop", "user=a")).hasMessageStartingWith("UNAVAILABLE");
        connect(TlsChannelCredentials.newBuilder().trustManager(certificate).build());
        assertThatThrownBy(() -> passed(1, "shop", "user=a")).hasMessageStartingWith("UNAVAILABLE");
        connect(TlsChannelCredentials.newBuilder()
                .trustManager(certificate)
                .keyManager(certificate, key)
                .build());
        assertThat(passed(9, "shop", "user=a")).isEqualTo(2);
    }

    @Test
    void replicasShareTheirLimitsThroughRedis() throws IOException {
        int port = Ports.free();
        run("redis-server", "--port", "" + port, "--bind", "127.0.0.1", "--save", "");
        List<String> replies = new ArrayList<>();
        List<Code> checks = new ArrayList<>();
        for (int replica = 0; replica < 3; replica++) {
            start(Map.of(Setting.REDIS_URL, "redis://127.0.0.1:" + port, Setting.REDIS_DEADLINE_MS, "900"));
            await().atMost(Duration.ofSeconds(30)).until(() -> metrics().contains("sentinel_rls_sharing 1"));
            shown(ask(request("shop", "user=a"))).forEach(replies::add);
            checks.add(checkThenCharge("tokens=a", 600));
        }
        assertThat(checks).containsExactly(Code.OK, Code.OK, Code.OVER_LIMIT);
        assertThat(replies)
                .map(reply -> reply.replaceFirst("86\\d{3}$", "~"))
                .containsExactly("OK 1/2 a DAY ~", "OK 0/2 a DAY ~", "OVER_LIMIT 0/2 a DAY ~");
    }

    private Process run(String... command) throws IOException {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            open.push(process::destroyForcibly);
            return process;
        } catch (IOException e) {
            assumeTrue("true".equals(System.getenv("CI")), command[0] + " is not installed");
            throw e;
        }
    }
}
