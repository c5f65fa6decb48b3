package io.sentinel.cloud.feign;

import feign.InvocationHandlerFactory.MethodHandler;
import feign.MethodMetadata;
import feign.Target;
import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.spring.client.OutgoingCall;
import io.sentinel.spring.http.HttpOutcomes;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;

/** Runs one method of a client as one entry, around its encoding, retries and decoding. */
final class GuardedMethod implements MethodHandler {

    private final MethodHandler handler;
    private final MethodName name;
    private final Supplier<Sentinel> sentinel;
    private final Supplier<HttpOutcomes> outcomes;

    GuardedMethod(
            MethodHandler handler,
            Target<?> target,
            MethodMetadata metadata,
            Supplier<Sentinel> sentinel,
            Supplier<HttpOutcomes> outcomes) {
        this.handler = handler;
        this.name = new MethodName(target, metadata);
        this.sentinel = sentinel;
        this.outcomes = outcomes;
    }

    @Override
    public @Nullable Object invoke(@Nullable Object @Nullable [] args) throws Throwable {
        OutgoingCall call = name.call();
        HttpOutcomes verdicts = outcomes.get();
        EntryRequest request = call.request().args(args);
        if (Context.current() == null) {
            request.context(Context.of(call.resource(), null));
        }
        AsyncEntry entry = sentinel.get().asyncEntry(request);
        Exchange exchange = Exchange.begin();
        try (Scope scope = entry.getAsyncContext().open()) {
            Object result = FeignAttempts.invoke(sentinel.get(), call, handler, args);
            Object body = result instanceof HttpEntity<?> entity ? entity.getBody() : result;
            call.answered(verdicts, entry, exchange.status(), exchange.refused(), null, body);
            return result;
        } catch (Throwable thrown) {
            if (exchange.status() >= 300) {
                call.answered(verdicts, entry, exchange.status(), exchange.refused(), thrown, null);
            } else {
                call.broke(verdicts, entry, thrown);
            }
            throw thrown;
        } finally {
            exchange.end();
        }
    }

    String resource() {
        return name.call().resource();
    }
}
