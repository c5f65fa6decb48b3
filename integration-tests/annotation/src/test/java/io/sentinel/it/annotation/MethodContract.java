package io.sentinel.it.annotation;

import io.sentinel.Sentinel;
import io.sentinel.it.contract.Backend;
import io.sentinel.it.contract.RunningContract;
import io.sentinel.time.ManualTimeSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;

/** The contract for methods that are annotated as the resource {@code work}. */
abstract class MethodContract extends RunningContract {

    MethodContract(ApplicationContext application) {
        super(
                application.getBean(Sentinel.class),
                application.getBean(ManualTimeSource.class),
                application.getBean(Backend.class),
                false,
                "work");
    }

    static Started started(CompletableFuture<String> call) {
        return new Started(call.handle((value, thrown) -> Reply.after(thrown)), () -> call.cancel(true));
    }

    static Started onItsOwnThread(Supplier<String> call) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        new Thread(() -> {
                    try {
                        reply.complete(call.get().equals("done") ? Reply.OK : Reply.FAILED);
                    } catch (Throwable thrown) {
                        reply.complete(Reply.after(thrown));
                    }
                })
                .start();
        return new Started(reply, () -> {});
    }
}
