package io.sentinel.reactor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Sentinel;
import io.sentinel.annotation.SentinelResource;
import io.sentinel.rule.FlowRule;
import io.sentinel.spring.annotation.EnableSentinelResource;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Flux;

class ReactorReturnTypeAdapterTest {

    @Test
    void aJvmErrorAfterAWaitReachesTheSubscriberAndNoFallback() {
        try (var application = new AnnotationConfigApplicationContext(Beans.class)) {
            application
                    .getBean(Sentinel.class)
                    .rules()
                    .load(FlowRule.rate("prices", 1).queueing(Duration.ofSeconds(5)));
            Prices prices = application.getBean(Prices.class);
            prices.all(price -> price).blockLast();
            List<CompletableFuture<List<Integer>>> queued = List.of(
                    prices.all(price -> missingClass()).collectList().toFuture(),
                    prices.all(price -> price)
                            .map(price -> missingClass())
                            .collectList()
                            .toFuture());
            assertThat(queued).noneMatch(CompletableFuture::isDone);

            application.getBean(ManualTimeSource.class).advance(Duration.ofSeconds(2));

            assertThat(queued)
                    .allSatisfy(call ->
                            assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(NoClassDefFoundError.class));
        }
    }

    private static int missingClass() {
        throw new NoClassDefFoundError("com/example/Missing");
    }

    static class Prices {

        @SentinelResource(value = "prices", defaultFallback = "lastKnown")
        public Flux<Integer> all(IntUnaryOperator discount) {
            return Flux.just(100, 200).map(discount::applyAsInt);
        }

        Flux<Integer> lastKnown() {
            return Flux.just(90);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableSentinelResource
    static class Beans {

        @Bean
        ManualTimeSource time() {
            return new ManualTimeSource();
        }

        @Bean
        Sentinel sentinel(ManualTimeSource time) {
            return Sentinel.builder().timeSource(time).build();
        }

        @Bean
        ReactorReturnTypeAdapter flux() {
            return ReactorReturnTypeAdapter.FLUX;
        }

        @Bean
        Prices prices() {
            return new Prices();
        }
    }
}
