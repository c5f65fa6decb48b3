package com.example.contributing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Context;
import io.sentinel.Sentinel;
import io.sentinel.it.contract.Backend;
import io.sentinel.it.contract.RunningContract;
import io.sentinel.time.ManualTimeSource;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class GuardedHandlerTest extends RunningContract {

    private static final ManualTimeSource TIME = new ManualTimeSource();

    private static final Sentinel ENGINE = Sentinel.builder().timeSource(TIME).build();

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    GuardedHandlerTest() {
        super(ENGINE, TIME, new Backend(), true, "orders");
    }

    @Override
    protected Started start() {
        Handler handler =
                new GuardedHandler(engine(), (topic, sender) -> backend().work());
        try {
            CompletableFuture<String> reply = handler.handle("orders", "shop");
            return new Started(reply.handle((value, thrown) -> Reply.after(thrown)), () -> reply.cancel(true));
        } catch (Throwable thrown) {
            return new Started(CompletableFuture.completedFuture(Reply.after(thrown)), () -> {});
        }
    }

    @Test
    void aHandlerThatThrowsAtOnceHasFailed() {
        Handler handler = new GuardedHandler(engine(), (topic, sender) -> {
            throw new IllegalStateException(Context.current().getOrigin());
        });

        assertThatThrownBy(() -> handler.handle("orders", "shop")).hasMessage("shop");
        assertThat(engine().statistics().resource("orders").lastMinute().failed())
                .isOne();
    }
}
