package io.sentinel.spring.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.expression.Expression;
import org.springframework.expression.common.LiteralExpression;
import org.springframework.kafka.listener.adapter.InvocationResult;
import reactor.core.publisher.Mono;

class AsyncResultTest {

    @Test
    void aMonoInKafkasWrapperIsReplacedAndKeepsWhereItsReplyGoes() {
        Expression replies = new LiteralExpression("replies");

        AsyncResult first = (AsyncResult) AsyncResult.ifAsync(new InvocationResult(Mono.just("first"), replies, true));
        InvocationResult second = (InvocationResult)
                first.with(CompletableFuture.completedFuture("second")).forContainer();

        assertThat(first.future()).isCompletedWithValue("first");
        assertThat(((Mono<?>) second.result()).block()).isEqualTo("second");
        assertThat(second.sendTo()).isSameAs(replies);
        assertThat(second.messageReturnType()).isTrue();
    }

    @Test
    void aPlainReplyIsLeftAsItIs() {
        InvocationResult reply = new InvocationResult("reply", null, false);

        assertThat(AsyncResult.ifAsync(reply)).isSameAs(reply);
    }
}
