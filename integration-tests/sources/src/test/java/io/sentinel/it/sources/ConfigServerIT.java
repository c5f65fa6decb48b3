package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.it.servers.Link;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.config.server.EnableConfigServer;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** Rules in properties, from a real Spring Cloud Config server. */
class ConfigServerIT {

    @TempDir
    Path repository;

    @EnableAutoConfiguration
    @EnableConfigServer
    static class Server {}

    @EnableAutoConfiguration
    static class Client {}

    /** Apollo's client, which another test needs, registers an initializer that Spring Boot 4.2 cannot load. */
    private static final class WithoutApollo extends ClassLoader {
        WithoutApollo() {
            super(ConfigServerIT.class.getClassLoader());
        }

        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return Collections.enumeration(Collections.list(super.getResources(name)).stream()
                    .filter(url -> !url.getPath().contains("/apollo-client-"))
                    .toList());
        }
    }

    private static SpringApplicationBuilder application(Class<?> source) {
        return new SpringApplicationBuilder(new DefaultResourceLoader(new WithoutApollo()), source)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        "spring.cloud.compatibility-verifier.enabled=false",
                        "spring.cloud.inetutils.ignored-interfaces=.*");
    }

    private void commit(String rules) throws IOException {
        Files.writeString(repository.resolve("shop.yml"), rules);
    }

    @Test
    void rulesFollowARefreshAndAFaultyOneKeepsThem() throws IOException {
        commit("""
                shop.limit: 1
                spring.cloud.sentinel.rules:
                  flow: [{resource: a, count: "${shop.limit}"}, {resource: b, count: 2}]
                  system: [{qps: 100}]
                """);
        try (ConfigurableApplicationContext server = application(Server.class)
                        .profiles("native")
                        .run(
                                "--server.address=127.0.0.1",
                                "--server.port=0",
                                "--spring.cloud.sentinel.enabled=false",
                                "--spring.cloud.config.enabled=false",
                                "--spring.cloud.config.server.native.search-locations=" + repository.toUri());
                Link link = new Link(server.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
                ConfigurableApplicationContext client = application(Client.class)
                        .web(WebApplicationType.NONE)
                        .run(
                                "--spring.application.name=shop",
                                "--spring.cloud.config.enabled=true",
                                "--spring.config.import=optional:configserver:http://" + link.address())) {
            Rules rules = client.getBean(Sentinel.class).rules();
            ContextRefresher refresher = client.getBean(ContextRefresher.class);
            assertThat(rules.inForce(RuleType.FLOW)).containsExactly(FlowRule.rate("a", 1), FlowRule.rate("b", 2));
            assertThat(rules.inForce(RuleType.SYSTEM)).hasSize(1);

            commit("{shop.limit: 7, spring.cloud.sentinel.rules.flow: [{resource: a, count: '${shop.limit}'}]}");
            refresher.refresh();
            assertThat(rules.inForce(RuleType.FLOW)).containsExactly(FlowRule.rate("a", 7));
            assertThat(rules.inForce(RuleType.SYSTEM)).isEmpty();

            link.cut();
            refresher.refresh();
            assertThat(rules.inForce(RuleType.FLOW)).containsExactly(FlowRule.rate("a", 7));
            link.restore();

            commit("spring.cloud.sentinel.rules: {flow: [{resource: a, count: -1}], system: [{qps: 5}]}");
            refresher.refresh();
            assertThat(rules.inForce(RuleType.FLOW)).containsExactly(FlowRule.rate("a", 7));
            assertThat(rules.inForce(RuleType.SYSTEM)).isEmpty();
            assertThat(rules.sources().get(0).problem()).contains("shop.yml", "(a): count is -1");

            commit("spring.cloud.sentinel.rules.flow: []");
            refresher.refresh();
            assertThat(rules.inForce(RuleType.FLOW)).isEmpty();
            assertThat(rules.sources().get(0).problem()).isNull();
        }
    }
}
