package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.webmvc.SentinelWebMvcAutoConfiguration;
import io.sentinel.rule.FlowRule;
import io.sentinel.time.ManualTimeSource;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry;
import org.springframework.web.socket.handler.TextWebSocketHandler;

/** Handler mappings that MVC's own configuration does not make. */
class OtherMappingsIT {

    private final Sentinel sentinel =
            Sentinel.builder().timeSource(new ManualTimeSource()).build();

    private final WebApplicationContextRunner runner = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SentinelWebMvcAutoConfiguration.class))
            .withBean(Sentinel.class, () -> sentinel)
            .withUserConfiguration(Mappings.class);

    @EnableWebMvc
    @EnableWebSocket
    static class Mappings implements WebSocketConfigurer {

        @Override
        public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {
            registry.addHandler(new TextWebSocketHandler(), "/socket")
                    .setHandshakeHandler((request, response, handler, attributes) -> true);
        }

        @Bean
        SimpleUrlHandlerMapping byUrl() {
            HttpRequestHandler handler = (request, response) -> {};
            return new SimpleUrlHandlerMapping(Map.of("/plain", handler, "/files/**", handler, "/*", handler), 10);
        }
    }

    @AfterEach
    void closeEngine() {
        sentinel.close();
    }

    private static int status(WebApplicationContext context, String path) throws Exception {
        return MockMvcBuilders.webAppContextSetup(context)
                .build()
                .perform(get(path))
                .andReturn()
                .getResponse()
                .getStatus();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/socket", "/plain"})
    void anOrderLeavesNoMappingUnguarded(String path) {
        sentinel.rules().load(FlowRule.rate(path, 1));

        runner.withPropertyValues("spring.cloud.sentinel.filter.order=0").run(context -> {
            assertThat(status(context, path)).isEqualTo(200);
            assertThat(status(context, path)).isEqualTo(429);
            assertThat(sentinel.statistics().inbound().inFlight()).isZero();
        });
    }

    @Test
    void theDefaultHandlersPathsAreNoNames() {
        runner.run(context -> {
            for (String path : new String[] {"/token-1", "/token-2", "/deep/token", "/files/token", "/plain"}) {
                assertThat(status(context, path)).isEqualTo(200);
            }
            assertThat(sentinel.statistics().names()).containsExactlyInAnyOrder("/**", "/files/**", "/plain");
        });
    }
}
