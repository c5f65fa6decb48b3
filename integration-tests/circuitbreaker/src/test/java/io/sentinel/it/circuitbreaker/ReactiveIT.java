package io.sentinel.it.circuitbreaker;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.block.FlowException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.CircuitBreaker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.cloud.client.circuitbreaker.ReactiveCircuitBreakerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ReactiveIT extends FactoryContract {

    @Autowired
    ReactiveCircuitBreakerFactory<?, ?> factory;

    @Override
    protected Started start() {
        Mono<Reply> work = Mono.fromRunnable(backend()::raisePlantedFault)
                .then(Shop.fetch("/work"))
                .thenReturn(Reply.OK);
        try {
            CompletableFuture<Reply> reply = factory.create(id())
                    .run(work, thrown -> Mono.just(Reply.after(thrown)))
                    .toFuture();
            return new Started(reply, () -> reply.cancel(true));
        } catch (Error notSignalled) {
            return new Started(CompletableFuture.completedFuture(Reply.FAILED), () -> {});
        }
    }

    @Test
    void aStreamThatFailsLateGoesOnWithTheFallbackAndOpensItsBreaker() {
        Flux<String> prices = factory.create("prices")
                .run(
                        Flux.concat(Shop.fetch("/status/200"), Shop.fetch("/status/500")),
                        thrown -> Flux.just(Reply.after(thrown).name()));

        assertThat(prices.collectList().block()).containsExactly("remote", "FAILED");
        assertThat(prices.collectList().block()).containsExactly("REFUSED");
    }

    /** One refused call cancels the others of its request, and so a probe that is among them. */
    @ParameterizedTest
    @ValueSource(ints = {2, 32})
    void aBreakerClosesAgainWhenEachRequestZipsSeveralCalls(int calls) {
        String id = "zipped-" + calls;
        engine.rules().load(DegradeRule.errorCount(id, 0).setMinRequestAmount(1).setTimeWindow(10));
        assertThat(zipped(id, calls, "/status/500")).isFalse();
        assertThat(engine.breakers(id).get(0).currentState()).isEqualTo(CircuitBreaker.State.OPEN);

        for (int second = 0; second < 30; second++) {
            time.advance(Duration.ofSeconds(1));
            if (zipped(id, calls, "/status/200")) {
                break;
            }
        }

        assertThat(engine.breakers(id).get(0).currentState()).isEqualTo(CircuitBreaker.State.CLOSED);
        assertThat(zipped(id, calls, "/status/200")).isTrue();
    }

    /** Whether all the calls succeeded. */
    private boolean zipped(String id, int calls, String path) {
        Mono<String> call = factory.create(id).run(Shop.fetch(path));
        boolean succeeded = Mono.zip(Collections.nCopies(calls, call), answers -> true)
                .onErrorReturn(false)
                .block(PATIENCE);
        eventually(() -> assertThat(engine.statistics().resource(id).inFlight()).isZero());
        return succeeded;
    }

    @Test
    void nothingIsEnteredUntilItIsSubscribedTo() {
        Mono<String> call = factory.create(id()).run(Mono.just("ran"));
        engine.rules().load(FlowRule.rate(id(), 0));

        assertThatThrownBy(call::block)
                .isInstanceOf(NoFallbackAvailableException.class)
                .cause()
                .isInstanceOf(FlowException.class);
    }

    @Test
    void theJudgeSeesStatusesAndValues() {
        for (Mono<String> harmless :
                List.of(Shop.fetch("/status/404"), Shop.fetch("/refusing"), Mono.<String>empty())) {
            factory.create(id()).run(harmless, thrown -> Mono.empty()).block();
        }
        assertThat(engine.statistics().resource(id()).lastMinute().failed()).isZero();

        assertThat(factory.create(id()).run(Mono.just("error code 7")).block()).isEqualTo("error code 7");
        assertThat(engine.statistics().resource(id()).lastMinute().failed()).isOne();
        assertThat(engine.statistics().resource(id()).inFlight()).isZero();
    }
}
