package io.sentinel.it.circuitbreaker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sentinel.block.FlowException;
import io.sentinel.metric.Counts;
import io.sentinel.rule.FlowRule;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;

class BlockingIT extends FactoryContract {

    @Autowired
    CircuitBreakerFactory<?, ?> factory;

    @Override
    protected Started start() {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        Thread caller = new Thread(() -> {
            try {
                reply.complete(factory.create(id()).run(this::work, Reply::after));
            } catch (Error passedTheFallbackBy) {
                reply.complete(Reply.FAILED);
            }
        });
        caller.start();
        return new Started(reply, caller::interrupt);
    }

    private Reply work() {
        backend().raisePlantedFault();
        Shop.get("/work");
        return Reply.OK;
    }

    @Test
    void aCustomizerGivesAnIdItsRules() {
        for (int i = 0; i < 5; i++) {
            assertThat(pay("/status/500")).isEqualTo("try later");
        }
        assertThat(pay("/status/200")).isEqualTo("try later");

        time.advance(Duration.ofSeconds(10));
        assertThat(pay("/status/200")).isEqualTo("remote");
    }

    private String pay(String path) {
        return factory.create("payments").run(() -> Shop.get(path), thrown -> "try later");
    }

    @Test
    void withoutAFallbackTheRefusalIsTheDirectCause() {
        engine.rules().load(FlowRule.rate(id(), 0));

        assertThat(catchThrowable(() -> factory.create(id()).run(() -> "ran")))
                .isInstanceOf(NoFallbackAvailableException.class)
                .cause()
                .isInstanceOf(FlowException.class);
    }

    @Test
    void aClientErrorAndARefusalDownstreamReachTheFallbackAndAreNoFailures() {
        assertThat(factory.create(id()).run(() -> Shop.get("/status/404"), thrown -> "none"))
                .isEqualTo("none");
        assertThat(factory.create(id()).run(() -> Shop.get("/refusing"), thrown -> "none"))
                .isEqualTo("none");

        assertThat(engine.statistics().resource(id()).lastMinute())
                .extracting(Counts::passed, Counts::failed)
                .containsExactly(2L, 0L);
    }

    @Test
    void theJudgeCanFailAValueThatTheCallerStillGets() {
        assertThat(factory.create(id()).run(() -> "error code 7")).isEqualTo("error code 7");

        assertThat(engine.statistics().resource(id()).lastMinute().failed()).isOne();
    }

    @Test
    void anErrorIsCountedAndPassesTheFallbackBy() {
        assertThatThrownBy(() -> factory.create(id())
                        .run(
                                () -> {
                                    throw new LinkageError("broken");
                                },
                                thrown -> "hidden"))
                .isInstanceOf(LinkageError.class);

        assertThat(engine.statistics().resource(id()).lastMinute().failed()).isOne();
    }
}
