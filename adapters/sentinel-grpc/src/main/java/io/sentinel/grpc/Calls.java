package io.sentinel.grpc;

import io.grpc.MethodDescriptor;
import io.sentinel.AsyncEntry;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What both sides know about a call's admission. */
final class Calls {

    private Calls() {}

    /** Refusing a health check would have a busy server taken out of rotation, or restarted. */
    static boolean isHealthCheck(MethodDescriptor<?, ?> method) {
        return "grpc.health.v1.Health".equals(method.getServiceName());
    }

    /** Runs {@code next} in the current gRPC context, on whichever thread decides the admission. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback reports to the call.
    static void whenDecided(
            CompletableFuture<AsyncEntry> admission, BiConsumer<@Nullable AsyncEntry, @Nullable Throwable> next) {
        io.grpc.Context context = io.grpc.Context.current();
        admission.whenComplete((entry, reason) -> context.run(() -> next.accept(entry, reason)));
    }
}
