package io.sentinel.it.circuitbreaker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import feign.FeignException;
import feign.Response;
import io.sentinel.Sentinel;
import io.sentinel.block.DegradeException;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

@InShop
@ExtendWith(OutputCaptureExtension.class)
class FeignIT {

    @Autowired
    ConfigurableApplicationContext context;

    @Autowired
    Sentinel engine;

    @Autowired
    ManualTimeSource time;

    @Autowired
    Shop.Orders orders;

    @Autowired
    Shop.Stock stock;

    @BeforeEach
    @AfterEach
    void startAfresh() {
        refreshWith(Map.of());
        time.advance(Duration.ofSeconds(62));
    }

    @Test
    void withoutAFallbackTheOriginalExceptionIsTheDirectCause() {
        refreshWith(onFirstError("orders"));

        assertThatThrownBy(() -> orders.list(404))
                .isInstanceOf(NoFallbackAvailableException.class)
                .cause()
                .isInstanceOf(FeignException.NotFound.class);
        assertThatThrownBy(orders::refusing).cause().isInstanceOf(FeignException.ServiceUnavailable.class);
        assertThat(orders.list(200)).as("neither was a failure").isEqualTo("remote");
    }

    @Test
    void aRefusalThatIsReturnedAsAResponseIsNoSuccess() {
        refreshWith(onFirstError("orders"));
        long before = completedCalls();

        try (Response whole = orders.refusingWhole()) {
            assertThat(whole.status()).isEqualTo(503);
        }
        assertThat(completedCalls()).isEqualTo(before);

        orders.list(200);
        assertThat(completedCalls()).isEqualTo(before + 1);
    }

    private long completedCalls() {
        return engine.statistics().resources().values().stream()
                .mapToLong(each -> each.lastMinute().completed())
                .sum();
    }

    @Test
    void theMethodsOfAClientShareItsBreaker() {
        refreshWith(onFirstError("orders"));

        assertThatThrownBy(() -> orders.list(500)).cause().isInstanceOf(FeignException.class);
        assertThatThrownBy(() -> orders.find("a", 200)).cause().isInstanceOf(DegradeException.class);
        assertThat(engine.statistics()
                        .resource("GET:" + Remote.URL + "/status/{status}")
                        .lastMinute()
                        .passed())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[orders#find(String,int)]", "[orders#find(String, int)]"})
    void aMethodThatIsNamedGetsItsOwn(String id) {
        refreshWith(onFirstError(id));

        assertThatThrownBy(() -> orders.find("a", 500)).cause().isInstanceOf(FeignException.class);
        assertThatThrownBy(() -> orders.find("a", 200))
                .cause()
                .isInstanceOfSatisfying(
                        DegradeException.class,
                        refusal -> assertThat(refusal.getResourceName()).isEqualTo("orders#find(String,int)"));
        assertThat(orders.list(200)).isEqualTo("remote");
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "usual"})
    void theDefaultRulesGiveEachClientABreakerOfItsOwn(String id) {
        Map<String, Object> keys = onFirstError(id);
        if (!id.equals("default")) {
            keys.put("feign.sentinel.default-rule", id);
        }
        refreshWith(keys);

        assertThat(stock.level(500)).isEqualTo("unknown");
        assertThat(orders.list(200)).isEqualTo("remote");
        assertThat(stock.level(200)).isEqualTo("unknown");
    }

    @Test
    void anEmptyListKeepsTheDefaultRulesAway() {
        Map<String, Object> keys = onFirstError("default");
        keys.put("feign.sentinel.rules.stock", "");
        refreshWith(keys);

        stock.level(500);
        assertThat(stock.level(200)).isEqualTo("remote");
        assertThatThrownBy(() -> orders.list(500)).cause().isInstanceOf(FeignException.class);
        assertThatThrownBy(() -> orders.list(200)).cause().isInstanceOf(DegradeException.class);
    }

    @Test
    void aRefreshKeepsTheStateOfRulesThatStayAndRemovesTheRest() {
        refreshWith(onFirstError("stock"));
        stock.level(500);
        Map<String, Object> more = onFirstError("stock");
        more.putAll(onFirstError("orders"));

        refreshWith(more);
        assertThat(stock.level(200)).isEqualTo("unknown");

        refreshWith(onFirstError("orders"));
        assertThat(stock.level(200)).isEqualTo("remote");
    }

    @Test
    void aFaultyRefreshKeepsTheLastGoodRules(CapturedOutput log) {
        refreshWith(onFirstError("stock"));
        stock.level(500);

        refreshWith(Map.of("feign.sentinel.rules.stock[0].count", "-5"));

        assertThat(stock.level(200)).isEqualTo("unknown");
        assertThat(log).contains("last good rules", "feign.sentinel.rules.stock", "count is -5");
    }

    @Test
    void refreshingCanBeTurnedOff() {
        Map<String, Object> keys = onFirstError("stock");
        keys.put("feign.sentinel.enable-refresh-rules", "false");
        refreshWith(keys);

        stock.level(500);
        assertThat(stock.level(200)).isEqualTo("remote");
    }

    private static Map<String, Object> onFirstError(String id) {
        String rule = "feign.sentinel.rules" + (id.startsWith("[") ? id : "." + id) + "[0].";
        return new HashMap<>(Map.of(
                rule + "grade", "2", rule + "count", "0", rule + "timeWindow", "10", rule + "min-request-amount", "1"));
    }

    private void refreshWith(Map<String, Object> keys) {
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("refreshed", keys));
        context.publishEvent(new EnvironmentChangeEvent(keys.keySet()));
    }
}
