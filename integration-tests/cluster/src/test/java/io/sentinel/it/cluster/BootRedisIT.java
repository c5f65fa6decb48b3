package io.sentinel.it.cluster;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.it.servers.Redis;
import io.sentinel.it.servers.WithRedis;
import io.sentinel.redis.cluster.RedisPermitStore;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.ClassUtils;

/** With Spring Data Redis in the application, limits go to the Redis that its template uses. */
class BootRedisIT extends WithRedis {

    private static final String INSTANCES = "sentinel:v1:shop:instances";

    private SpringApplicationBuilder application(String... properties) {
        return new SpringApplicationBuilder(StarterIT.Application.class)
                .web(WebApplicationType.NONE)
                .properties("spring.application.name=shop", "spring.data.redis.repositories.enabled=false")
                .properties(properties);
    }

    private void assertSharesThroughTheTemplatesRedis(SpringApplicationBuilder application) {
        ConfigurableApplicationContext context = closing(application.run());
        context.getBean(RedisPermitStore.class).start();
        eventually(() -> assertThat(context.getBean(StringRedisTemplate.class).hasKey(INSTANCES))
                .isTrue());
    }

    @Test
    void aConnectionDetailsBeanComesBeforeTheProperties() throws IOException {
        Redis named = redis();
        Redis bound = redis("requirepass s3cret");
        Object details = details(bound.port, "s3cret");

        assertSharesThroughTheTemplatesRedis(application("spring.data.redis.url=redis://127.0.0.1:" + named.port)
                .initializers(context -> context.getBeanFactory().registerSingleton("details", details)));
        assertThat(named.cli("keys", "*")).isEmpty();
    }

    /** A proxy, since the interface has another name in Boot 4. */
    private static Object details(int port, String password) {
        Class<?> type = Stream.of(
                        "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
                        "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails")
                .filter(name -> ClassUtils.isPresent(name, null))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .findFirst()
                .orElseThrow();
        return Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> switch (method.getName()) {
                    case "getStandalone" ->
                        method.getReturnType()
                                .getMethod("of", String.class, int.class, int.class)
                                .invoke(null, "127.0.0.1", port, 3);
                    case "getPassword" -> password;
                    default ->
                        method.isDefault()
                                ? InvocationHandler.invokeDefault(proxy, method, args)
                                : method.invoke(type, args);
                });
    }

    @Test
    void redisSentinelComesBeforeAUrlWhichGivesThePassword() throws IOException {
        Redis named = redis("requirepass data");
        Redis master = redis("requirepass data");
        Redis watcher = redis(
                "--sentinel", "sentinel monitor main 127.0.0.1 " + master.port + " 1", "sentinel auth-pass main data");
        String[] properties = {
            "spring.data.redis.url=redis://:data@127.0.0.1:" + named.port + "/2",
            "spring.data.redis.sentinel.master=main",
            "spring.data.redis.sentinel.nodes=127.0.0.1:" + watcher.port
        };

        assertSharesThroughTheTemplatesRedis(application(properties));

        RedisPermitStore withoutSpringData = closing(application(properties)
                        .properties(StarterIT.WITHOUT_SPRING_DATA, "spring.cloud.sentinel.cluster.namespace=plain")
                        .run())
                .getBean(RedisPermitStore.class);
        withoutSpringData.start();
        eventually(() ->
                assertThat(master.cli("-a", "data", "-n", "2", "keys", "*")).contains("sentinel:v1:plain:instances"));
    }

    @Test
    void theMasterIsFoundAmongItsReplicas() throws IOException {
        Redis master = redis();
        Redis replica = redis("replicaof 127.0.0.1 " + master.port);
        String nodes = "spring.data.redis.masterreplica.nodes=127.0.0.1:" + replica.port + ",127.0.0.1:" + master.port;
        // Boot 3 has no such key, so there its own connection details go by the host and the port.
        String host = "spring.data.redis.host=127.0.0.1";
        String port = "spring.data.redis.port="
                + (ClassUtils.isPresent(
                                "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails", null)
                        ? replica.port
                        : master.port);

        List<RedisPermitStore> stores = Stream.of(
                        application(nodes, StarterIT.WITHOUT_SPRING_DATA), application(nodes, host, port))
                .map(application -> closing(application.run()).getBean(RedisPermitStore.class))
                .toList();
        stores.forEach(RedisPermitStore::start);

        eventually(() -> assertThat(master.cli("hlen", INSTANCES)).isEqualTo("2"));
    }

    @Test
    void bootsDefaultOfLocalhostIsNotTakenForAChoice() {
        assertThat(closing(application().run())
                        .getBeanProvider(RedisPermitStore.class)
                        .getIfAvailable())
                .isNull();
    }
}
