package io.sentinel.it.circuitbreaker;

import feign.Response;
import io.sentinel.cloud.circuitbreaker.ReactiveSentinelCircuitBreakerFactory;
import io.sentinel.cloud.circuitbreaker.SentinelCircuitBreakerFactory;
import io.sentinel.rule.DegradeRule;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.time.ManualTimeSource;
import java.util.List;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.circuitbreaker.Customizer;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** The application that most tests share. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableFeignClients(clients = {Shop.Orders.class, Shop.Stock.class})
class Shop {

    static final RestClient REST = RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory())
            .baseUrl(Remote.URL)
            .build();
    static final WebClient WEB = WebClient.builder()
            .clientConnector(new JdkClientHttpConnector())
            .baseUrl(Remote.URL)
            .build();

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    Customizer<SentinelCircuitBreakerFactory> breakers() {
        return factory -> factory.configure(
                builder -> builder.rules(List.of(DegradeRule.errorRatio("payments", 0.5))), "payments");
    }

    @Bean
    Customizer<ReactiveSentinelCircuitBreakerFactory> reactiveBreakers() {
        return factory -> factory.configure(builder -> builder.rules(List.of(onFirstError())), "prices");
    }

    @Bean
    HttpFailureJudge judge() {
        return HttpFailureJudge.byStatus().failingWhen(result -> "error code 7".equals(result.body()));
    }

    @Bean
    StockFallback stockFallback() {
        return new StockFallback();
    }

    static DegradeRule onFirstError() {
        return DegradeRule.errorCount("any", 0).setMinRequestAmount(1);
    }

    static String get(String path) {
        return REST.get().uri(path).retrieve().body(String.class);
    }

    static Mono<String> fetch(String path) {
        return WEB.get().uri(path).retrieve().bodyToMono(String.class);
    }

    @FeignClient(name = "orders", url = "${remote.url}")
    interface Orders {

        @GetMapping("/status/{status}")
        String list(@PathVariable("status") int status);

        @GetMapping("/status/{status}?id={id}")
        String find(@PathVariable("id") String id, @PathVariable("status") int status);

        @GetMapping("/refusing")
        String refusing();

        @GetMapping("/refusing")
        Response refusingWhole();
    }

    @FeignClient(name = "stock", url = "${remote.url}", fallback = StockFallback.class)
    interface Stock {

        @GetMapping("/status/{status}")
        String level(@PathVariable("status") int status);
    }

    static class StockFallback implements Stock {

        @Override
        public String level(int status) {
            return "unknown";
        }
    }
}
