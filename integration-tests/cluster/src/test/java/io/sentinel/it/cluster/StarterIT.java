package io.sentinel.it.cluster;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.AsyncEntry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.it.servers.Redis;
import io.sentinel.it.servers.WithRedis;
import io.sentinel.redis.cluster.RedisPermitStore;
import io.sentinel.rule.FlowRule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

@ExtendWith(OutputCaptureExtension.class)
class StarterIT extends WithRedis {

    static final String WITHOUT_SPRING_DATA = "spring.autoconfigure.exclude="
            + "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration,"
            + "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration";

    private static final String URL = "spring.cloud.sentinel.cluster.redis.url=";

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    private record Instance(Sentinel engine, RedisPermitStore store) {

        long passed(int attempts) {
            return IntStream.range(0, attempts)
                    .mapToObj(i -> engine.admit(EntryRequest.of("r")).thenAccept(AsyncEntry::exit))
                    .filter(call ->
                            call.handle((done, refusal) -> refusal == null).join())
                    .count();
        }
    }

    private static void awaitSharing(List<Instance> fleet) {
        eventually(() -> assertThat(fleet)
                .allMatch(each -> each.store().isSharing() && each.store().instances() == fleet.size()));
    }

    private Instance run(String... properties) {
        String rule = "spring.cloud.sentinel.rules.flow[0].";
        ConfigurableApplicationContext context = closing(new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.application.name=shop",
                        "spring.cloud.sentinel.cluster.deadline=1000",
                        WITHOUT_SPRING_DATA,
                        rule + "resource=r",
                        rule + "count=10",
                        rule + "interval-sec=3600",
                        rule + "cluster-mode=true",
                        rule + "cluster-config.fallback-to-local-when-fail=true")
                .properties(properties)
                .run());
        return new Instance(
                context.getBean(Sentinel.class),
                context.getBeanProvider(RedisPermitStore.class).getIfAvailable());
    }

    @Test
    void aUrlOrTheApplicationsOwnSettingsLeadToTheSameLimit() throws IOException {
        Redis redis = redis("requirepass p@ss", "user limits on >other ~sentinel:* +@all");
        List<Instance> fleet = List.of(
                run(URL + "redis://:p%40ss@127.0.0.1:" + redis.port + "/2"),
                run(
                        "spring.application.name=another",
                        "spring.cloud.sentinel.cluster.namespace=shop",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + redis.port,
                        "spring.data.redis.database=2",
                        "spring.data.redis.username=limits",
                        "spring.data.redis.password=other"));
        awaitSharing(fleet);
        assertThat(fleet.get(0).passed(8)).isEqualTo(8);
        assertThat(fleet.get(1).passed(8)).isEqualTo(2);
    }

    @Test
    void aQuotaIsSharedWithoutBeingAsked() throws IOException {
        String quota = "spring.cloud.sentinel.rules.quota[0].";
        String[] properties = {
            URL + "redis://127.0.0.1:" + redis().port,
            "spring.cloud.sentinel.rules.flow[0].cluster-mode=false",
            quota + "name=api",
            quota + "resources=r",
            quota + "limits=9/day"
        };
        List<Instance> fleet = List.of(run(properties), run(properties));
        awaitSharing(fleet);

        assertThat(fleet.get(0).passed(8)).isEqualTo(8);
        assertThat(fleet.get(1).passed(8)).isOne();
    }

    @Test
    void theApplicationsRedisSentinelSettingsWork() throws IOException {
        Redis master = redis("requirepass data");
        Redis watcher = redis(
                "--sentinel",
                "requirepass watch",
                "sentinel monitor main 127.0.0.1 " + master.port + " 1",
                "sentinel auth-pass main data");
        awaitSharing(List.of(run(
                "spring.data.redis.sentinel.master=main",
                "spring.data.redis.sentinel.nodes=127.0.0.1:" + watcher.port,
                "spring.data.redis.sentinel.password=watch",
                "spring.data.redis.password=data")));
    }

    @Test
    void tlsTrustsTheApplicationsBundleAndNothingElse(CapturedOutput output) throws IOException {
        Path certificate = temp.resolve("redis.crt");
        Path key = temp.resolve("redis.key");
        Redis.run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=redis",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key.toString(),
                "-out",
                certificate.toString());
        Redis redis = redis(
                "port 0",
                "tls-port PORT",
                "tls-cert-file " + certificate,
                "tls-key-file " + key,
                "tls-auth-clients no",
                "requirepass s3cret");
        String url = URL + "rediss://:s3cret@127.0.0.1:" + redis.port;

        awaitSharing(List.of(run(
                url,
                "spring.data.redis.ssl.bundle=redis",
                "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + certificate)));

        assertThat(run(url).store().isSharing()).isFalse();
        eventually(() -> assertThat(output)
                .contains("Cluster limits are not shared through Redis", "certification path")
                .doesNotContain("s3cret"));
    }

    @Test
    void withoutRedisEachInstanceEnforcesTheRuleAndStartUpSaysSo(CapturedOutput output) {
        assertThat(run().passed(15)).isEqualTo(10);
        assertThat(output).containsOnlyOnce("each instance enforces them alone");
    }

    @Test
    void redisIsLeftAloneUntilARuleNeedsIt() throws IOException {
        Redis redis = redis();
        Instance instance =
                run(URL + "redis://127.0.0.1:" + redis.port, "spring.cloud.sentinel.rules.flow[0].cluster-mode=false");
        assertThat(redis.scriptCalls()).isZero();
        instance.engine().rules().load(FlowRule.rate("later", 1).setClusterMode(true));
        awaitSharing(List.of(instance));
    }

    @Test
    void aUrlThatCannotBeReadStopsStartUpWithoutShowingItsPassword(CapturedOutput output) {
        assertThatThrownBy(() -> run(URL + "redis://:s3 cret@127.0.0.1"))
                .rootCause()
                .hasMessageStartingWith("spring.cloud.sentinel.cluster.redis.url cannot be read");
        assertThat(output).doesNotContain("s3 cret");
    }
}
