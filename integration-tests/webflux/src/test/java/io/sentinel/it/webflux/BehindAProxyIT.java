package io.sentinel.it.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.QuotaRule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;

/** Quotas without Spring Security, where Reactor Netty reads forwarded headers, as it does by default on Kubernetes. */
@SpringBootTest(
        classes = Shop.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"spring.main.cloud-platform=kubernetes", "spring.webflux.base-path=/shop"})
class BehindAProxyIT extends Calls {

    @Test
    void aClientCannotPickItsAddress() {
        sentinel.rules()
                .load(QuotaRule.of("ping", "1/min").setPaths(List.of("/ping")).setPer("client-ip"));

        assertThat(Stream.of("192.0.2.1, 203.0.113.7", "192.0.2.2, 203.0.113.7:81, 10.0.0.2", "192.0.2.1, 203.0.113.8")
                        .map(addresses -> status("/shop/ping", "X-Forwarded-For", addresses)))
                .containsExactly(200, 429, 200);
    }
}
