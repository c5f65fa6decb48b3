package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.QuotaRule;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.SpringBootTest;

/** Quotas without Spring Security, where the container itself reads forwarded headers. Each does so in its own way. */
@SpringBootTest(
        classes = Shop.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "server.forward-headers-strategy=native",
            "server.servlet.context-path=/shop",
            "spring.cloud.sentinel.http.trusted-proxies=198.51.100.9"
        })
class BehindAProxyIT extends OverHttp {

    @Test
    void aClientCannotPickItsAddress() {
        sentinel.rules()
                .load(QuotaRule.of("hello", "1/min").setPaths(List.of("/hello")).setPer("client-ip"));

        assertThat(Stream.of(
                                "192.0.2.1, 203.0.113.7",
                                "192.0.2.2, 203.0.113.7:81, 10.0.0.2",
                                "203.0.113.7, 192.0.2.3, 203.0.113.7",
                                "192.0.2.4, 203.0.113.7, 198.51.100.9",
                                "192.0.2.1, 203.0.113.8, 198.51.100.9")
                        .map(addresses -> status("/shop/hello", "X-Forwarded-For", addresses)))
                .containsExactly(200, 429, 429, 429, 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/hello", "/async/callable", "/fn/two", "/no-such-route"})
    void eachKindOfResponseStatesTheQuotaOnce(String path) {
        sentinel.rules().load(QuotaRule.of("all", "1/min").setPaths(List.of(path)));

        HttpResponse<String> admitted = get("/shop" + path);
        HttpResponse<String> refused = get("/shop" + path);

        assertThat(admitted.statusCode()).isNotEqualTo(429);
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(List.of(admitted, refused))
                .allSatisfy(response -> assertThat(response.headers().allValues("RateLimit-Policy"))
                        .containsExactly("\"all-60s\";q=1;w=60"));
    }
}
