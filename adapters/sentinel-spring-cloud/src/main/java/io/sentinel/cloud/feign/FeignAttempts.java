package io.sentinel.cloud.feign;

import feign.Client;
import feign.InvocationHandlerFactory.MethodHandler;
import feign.Request;
import feign.Response;
import feign.RetryableException;
import feign.Retryer;
import io.sentinel.Outbound;
import io.sentinel.Sentinel;
import io.sentinel.spring.client.HttpAttempts;
import io.sentinel.spring.client.OutgoingCall;
import java.io.IOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The attempts of the method call that this thread is making, across all rounds of the client's own retryer. */
final class FeignAttempts {

    private static final ThreadLocal<@Nullable FeignAttempts> CURRENT = new ThreadLocal<>();

    private final Outbound outbound;
    private final String resource;

    /** Made with the first request, as an argument or an interceptor may change the host. */
    private @Nullable HttpAttempts attempts;

    private FeignAttempts(Outbound outbound, String resource) {
        this.outbound = outbound;
        this.resource = resource;
    }

    static @Nullable Object invoke(
            Sentinel sentinel, OutgoingCall call, MethodHandler handler, @Nullable Object @Nullable [] args)
            throws Throwable {
        String resource = call.attemptsResource(sentinel);
        FeignAttempts outer = CURRENT.get();
        CURRENT.set(resource == null ? null : new FeignAttempts(sentinel.outbound(), resource));
        try {
            return handler.invoke(args);
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Null unless this thread's innermost Feign call is being sent in attempts. */
    static @Nullable HttpAttempts current() {
        FeignAttempts call = CURRENT.get();
        return call == null ? null : call.attempts;
    }

    /** Goes around the client's load balancer, so that each retry is given another instance. */
    static Client sending(Client client) {
        return (request, options) -> {
            FeignAttempts call = CURRENT.get();
            return call == null ? client.execute(request, options) : call.send(client, request, options);
        };
    }

    private Response send(Client client, Request request, Request.Options options) throws IOException {
        if (attempts == null) {
            attempts = new HttpAttempts(
                    outbound,
                    OutgoingCall.hostOf(request.url()),
                    resource,
                    request.httpMethod().name(),
                    null);
        }
        HttpAttempts call = attempts;
        Request.Options bounded = new BoundedOptions(options, call);
        return call.send(() -> round(call, client, request, bounded), true, Response::close);
    }

    private static Response round(HttpAttempts call, Client client, Request request, Request.Options options)
            throws IOException {
        try {
            Response response = client.execute(Requests.withHeaders(request, call::beginUnlessBalanced), options);
            call.answered(response.status(), name -> first(response.headers().get(name)));
            return response;
        } catch (IOException | RuntimeException thrown) {
            call.failed(thrown);
            throw thrown;
        }
    }

    private static @Nullable String first(@Nullable Collection<String> values) {
        return values == null || values.isEmpty() ? null : values.iterator().next();
    }

    /** The application's retryer, which is not asked once the engine forbids a retry. */
    static Retryer capping(Retryer retryer) {
        return new Retryer() {
            @Override
            public void continueOrPropagate(RetryableException failure) {
                HttpAttempts attempts = current();
                if (attempts != null && attempts.forbidsRetry()) {
                    throw failure;
                }
                retryer.continueOrPropagate(failure);
            }

            @Override
            public Retryer clone() {
                return capping(retryer.clone());
            }
        };
    }
}
