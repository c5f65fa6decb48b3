package io.sentinel.it.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.cloud.gateway.GatewayCallbackManager;
import io.sentinel.rule.QuotaRule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.web.reactive.function.server.ServerResponse;

class QuotasIT extends OverHttp {

    @Test
    void aQuotaOnPathsHasOneCountOverRoutesAndSpellings() {
        engine.rules().load(QuotaRule.of("api", "2/min").setPaths(List.of("/orders/**", "/reports/all")));

        assertThat(Stream.of("/orders/1", "/reports/all", "/orders/2", "/tenants/a/..%2F..%2Freports/all", "/reports/1")
                        .map(this::status))
                .containsExactly(200, 200, 429, 429, 200);
    }

    @Test
    void aPathThatNamesTwoTenantsGivesNoFreshKey() {
        engine.rules()
                .load(QuotaRule.of("tenants", "1/min")
                        .setPaths(List.of("/tenants/{tenant}/**"))
                        .setPer("path:tenant"));

        assertThat(Stream.of("/tenants/new/../old/1", "/tenants/newer/../old/1", "/tenants/new/1")
                        .map(this::status))
                .containsExactly(200, 429, 200);
    }

    @Test
    void aQuotaOnARouteChargesTheBackendsCostAndStatesIt() {
        engine.rules()
                .load(QuotaRule.of("bytes", "20/min")
                        .setResources(List.of("tenants"))
                        .setPer("path:tenant")
                        .setCost("response-header:Content-Length"));

        // The backend's answer is eight bytes long.
        assertThat(get("/tenants/a/1").headers().get("RateLimit")).startsWith("\"bytes-60s\";r=12;");
        assertThat(Stream.of("/tenants/a/1", "/tenants/a/1", "/tenants/a/1", "/tenants/b/1")
                        .map(this::status))
                .containsExactly(200, 200, 429, 200);
    }

    @Test
    void gatewaysOwnCallbacksGiveTheOriginAndTheAnswer() {
        GatewayCallbackManager.setRequestOriginParser(
                exchange -> exchange.getRequest().getHeaders().getFirst("X-App"));
        GatewayCallbackManager.setBlockHandler(
                (exchange, refusal) -> ServerResponse.status(418).build());
        engine.rules()
                .load(QuotaRule.of("apps", "1/min")
                        .setPaths(List.of("/orders/**"))
                        .setPer("origin"));

        assertThat(List.of(status("/orders", "X-App", "a"), status("/orders", "X-App", "b")))
                .containsOnly(200);
        Answer refused = get("/orders", "X-App", "a");
        assertThat(refused.status()).isEqualTo(418);
        assertThat(refused.headers().get("RateLimit")).startsWith("\"apps-60s\";r=0;");
    }
}
