package io.sentinel.datasource.nacos;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.nacos.api.config.remote.request.ConfigQueryRequest;
import java.io.StringWriter;
import java.util.Map;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.junit.jupiter.api.Test;

/** Logback is tested with the real client, in the integration tests. */
class Log4jFilterTest {

    @Test
    void theClientsLinesLoseTheirSecretsAndOtherLinesStay() {
        StringWriter written = new StringWriter();
        ConfigQueryRequest request = new ConfigQueryRequest();
        request.putHeader("accessToken", "hunter2");
        try (LoggerContext context = new LoggerContext("test")) {
            Appender appender = WriterAppender.newBuilder()
                    .setName("text")
                    .setTarget(written)
                    .build();
            appender.start();
            context.getRootLogger().addAppender(appender);
            Log4jFilter.addTo(context);
            Log4jFilter.addTo(context);
            assertThat(context.getConfiguration().getFilter()).isInstanceOf(Log4jFilter.class);

            // SLF4J hands on three or more arguments as an array.
            Logger client = context.getLogger("com.alibaba.nacos.common.remote.client");
            client.error("Send request fail, request = {}, {}, {}", new Object[] {request, 0, "late"});
            client.error("login failed {}, {}, {}", new Object[] {"url", "user", Map.of("password", "hunter2")});
            client.error("Nacos client key init properties: password=hu***r2");
            context.getLogger("shop").error("login {}, {}, {}", new Object[] {1, 2, Map.of("password", "own")});
        }

        assertThat(written.toString().lines())
                .containsExactly(
                        "Send request fail, request = ConfigQueryRequest, 0, late",
                        "login failed url, user, {password=******}",
                        "login 1, 2, {password=own}");
    }
}
