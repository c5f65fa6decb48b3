package io.sentinel.spring.annotation;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/** Guards methods that return a {@link CompletionStage} or a {@link CompletableFuture}. */
record StageAdapter(TaskDecorator decorator) implements ReturnTypeAdapter {

    @Override
    public boolean supports(Class<?> returnType) {
        return returnType == CompletionStage.class || returnType == CompletableFuture.class;
    }

    @Override
    public @Nullable CompletionStage<?> guard(GuardedCall call) {
        return new StageCall(call, decorator).start();
    }
}
