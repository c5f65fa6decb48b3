package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.autoconfigure.rules.DataSources;
import io.sentinel.autoconfigure.rules.RedisProperties;
import io.sentinel.autoconfigure.rules.RulesConfiguration;
import io.sentinel.datasource.remote.RemoteRuleSource;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Binds keys to sources that are never started, so nothing connects. */
class KeysIT {

    private final StandardEnvironment environment = new StandardEnvironment();
    private final List<String> faults = new ArrayList<>();

    private List<String> locations(String yaml) throws IOException {
        new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .forEach(environment.getPropertySources()::addLast);
        return new DataSources(environment, new DefaultListableBeanFactory())
                .create(faults::add).stream()
                        .map(source -> source.owner() + ": " + ((RemoteRuleSource) source).location())
                        .toList();
    }

    @Test
    void keysBindAsPeopleWriteThem() throws IOException {
        List<String> locations = locations("""
                spring.application.name: shop
                spring.cloud:
                  sentinel:
                    datasource:
                      apollo.apollo: {namespaceName: application, flowRulesKey: sentinel.flow, rule-type: FLOW}
                      bare.nacos: {data-id: limits, rule_type: flow, data-type: json}
                      consul.consul: {host: "https://consul.test", rule-key: flow, rule-type: flow}
                      param-flow:
                        nacos:
                          server-addr: nacos.test:8848
                          namespace: 0000-0002
                          dataId: ${spring.application.name}-params
                          groupId: SENTINEL_GROUP
                          ruleType: param-flow
                      redis.redis: {rule-key: flow, channel: changes, password: 123456, rule-type: flow}
                      watched.redis: {rule-key: flow, nodes: "a.test, b.test:1", master-id: main, rule-type: flow}
                      zk.zk: {path: /sentinel/groups, ruleType: gw-api-group}
                """);

        assertThat(faults).isEmpty();
        assertThat(locations)
                .containsExactly(
                        "apollo-sentinel-apollo-datasource: apollo application sentinel.flow",
                        "bare-sentinel-nacos-datasource: nacos 127.0.0.1:8848 DEFAULT_GROUP/limits",
                        "consul-sentinel-consul-datasource: consul https://consul.test:8500 flow",
                        "param-flow-sentinel-nacos-datasource: nacos nacos.test:8848 0000-0002/SENTINEL_GROUP/shop-params",
                        "redis-sentinel-redis-datasource: redis localhost:6379/0 flow",
                        "watched-sentinel-redis-datasource: redis main[a.test:26379, b.test:1]/0 flow",
                        "zk-sentinel-zk-datasource: zookeeper localhost:2181 /sentinel/groups");
    }

    @Test
    void nacosSourcesShareAnAddressEvenWithOneThatIsNamedNacos() throws IOException {
        assertThat(locations("""
                        spring.cloud.sentinel.datasource:
                          nacos:
                            server-addr: shared.test:8848
                            nacos: {data-id: a, rule-type: flow}
                          own.nacos: {data-id: b, rule-type: flow, server-addr: "own.test:8848"}
                        """))
                .containsExactly(
                        "nacos-sentinel-nacos-datasource: nacos shared.test:8848 DEFAULT_GROUP/a",
                        "own-sentinel-nacos-datasource: nacos own.test:8848 DEFAULT_GROUP/b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SERVERADDR", "SERVER_ADDR"})
    void aVariableNamesTheSharedAddress(String spelling) throws IOException {
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        Map<String, Object> variables = Map.of("SPRING_CLOUD_SENTINEL_DATASOURCE_NACOS_" + spelling, "shared.test");
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));

        assertThat(locations("spring.cloud.sentinel.datasource.a.nacos: {data-id: a, rule-type: flow}"))
                .containsExactly("a-sentinel-nacos-datasource: nacos shared.test DEFAULT_GROUP/a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    nacos  | group-id: g                                    | data-id is missing
                    nacos  | data-id: d, server-addr: "u:hunter2@n.test"    | server-addr holds credentials
                    nacos  | data-id: d, endpoint: "https://n.test/list"    | endpoint is "https://n.test/list"
                    nacos  | data-id: d, refresh-interval: 0                | refresh-interval is 0 ms
                    nacos  | data-id: d, pasword: hunter2                   | pasword is not a key of that kind
                    nacos  | dataid2: d                                     | dataid2 is not a key of that kind
                    nacos  | data-id: d, rule-key: k                        | rule-key is not a key of that kind
                    redis  | rule-key: k, password:hunter2                  | password... is not a key
                    redis  | rule-key: k, ssl: {bundle: b}                  | ssl.bundle is not a key
                    redis  | rule-key: k, node: [a.test]                    | node is not a key
                    redis  | channel: c                                     | rule-key is missing
                    redis  | rule-key: k, nodes: [a.test]                   | master-id is missing
                    redis  | rule-key: k, host: "a.test:6379"               | host is "a.test:6379"
                    redis  | rule-key: k, host: "redis://:hunter2@a.test"   | host holds credentials
                    redis  | rule-key: k, port: 65536                       | port is 65536
                    zk     | data-id: d                                     | path is missing
                    zk     | path: rules                                    | path is "rules"
                    zk     | path: /rules, server-addr: "a.test:x"          | server-addr is "a.test:x"
                    apollo | namespace-name: application                    | flow-rules-key is missing
                    consul | rule-key: k                                    | host is missing
                    consul | rule-key: k, host: c.test, token: "hunter2\\nx" | token has a line break
                    consul | rule-key: k, host: c.test, wait-timeout-in-second: 0 | wait-timeout-in-second is 0
                    etcd   | rule-key: k, endpoints: "grpc://e.test"        | endpoints is "grpc://e.test"
                    """)
    void aWrongKeyIsNamedAndNoSecretIsShown(String kind, String keys, String fault) throws IOException {
        String entry = "spring.cloud.sentinel.datasource.a." + kind;

        assertThat(locations(entry + ": {rule-type: flow, " + keys + "}")).isEmpty();

        assertThat(faults)
                .singleElement()
                .asString()
                .startsWith(entry + "." + fault)
                .doesNotContain("hunter2");
    }

    @Test
    void aMisspeltVariableIsNamedAndTheKeysAreListed() throws IOException {
        String prefix = "SPRING_CLOUD_SENTINEL_DATASOURCE_A_REDIS_";
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                        Map.of(
                                prefix + "RULE_TYPE", "flow",
                                prefix + "RULE_KEY", "k",
                                prefix + "MASTERID", "main",
                                prefix + "NODES_0", "a.test:26379",
                                prefix + "SENTINEL_PASWORD", "hunter2")));

        assertThat(locations("other: key")).isEmpty();

        assertThat(faults)
                .singleElement()
                .asString()
                .startsWith("spring.cloud.sentinel.datasource.a.redis.sentinel.pasword is not a key of that kind")
                .contains("sentinel-password")
                .doesNotContain("hunter2");
    }

    @Test
    void aNativeImageCanBindTheKeys() {
        RuntimeHints hints = new RuntimeHints();

        BeanUtils.instantiateClass(RulesConfiguration.class.getAnnotation(ImportRuntimeHints.class)
                        .value()[0])
                .registerHints(hints, getClass().getClassLoader());

        assertThat(hints)
                .matches(RuntimeHintsPredicates.reflection().onType(RedisProperties.class))
                .matches(RuntimeHintsPredicates.reflection().onType(io.lettuce.core.RedisClient.class));
    }
}
