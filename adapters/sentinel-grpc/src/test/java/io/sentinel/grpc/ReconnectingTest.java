package io.sentinel.grpc;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.grpc.Catalogue.WATCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.sentinel.rule.FlowRule;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream that opens itself again in {@code onError}, for as long as its own side refuses it. */
class ReconnectingTest {

    private static final int ATTEMPTS = 200;

    private static final class Reconnecting implements StreamObserver<String> {

        final CallOptions options;
        final ThreadLocal<Boolean> connecting = ThreadLocal.withInitial(() -> false);
        final AtomicInteger attempts = new AtomicInteger();
        final CompletableFuture<String> outcome = new CompletableFuture<>();

        Reconnecting(CallOptions options) {
            this.options = options;
        }

        void connect() {
            attempts.incrementAndGet();
            connecting.set(true);
            ClientCalls.asyncServerStreamingCall(Shop.CHANNEL.newCall(WATCH, options), "go", this);
            connecting.set(false);
        }

        @Override
        public void onError(Throwable error) {
            if (connecting.get()) {
                outcome.complete("told within its own call");
            } else if (attempts.get() < ATTEMPTS) {
                connect();
            } else {
                outcome.complete(error.getMessage());
            }
        }

        @Override
        public void onNext(String message) {
            outcome.complete("admitted");
        }

        @Override
        public void onCompleted() {}
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itDoesNotRecurse(boolean directExecutor) {
        Shop.startAfresh();
        Shop.CLIENT.load(FlowRule.rate(WATCH.getFullMethodName(), 0));
        Reconnecting stream = new Reconnecting(
                directExecutor ? CallOptions.DEFAULT.withExecutor(Runnable::run) : CallOptions.DEFAULT);

        stream.connect();

        assertThat(stream.outcome)
                .succeedsWithin(PATIENCE)
                .isEqualTo("UNAVAILABLE: Flow control limit exceeded (client side)");
        assertThat(Shop.CLIENT.traffic(WATCH).lastMinute().refused()).isEqualTo(ATTEMPTS);
    }
}
