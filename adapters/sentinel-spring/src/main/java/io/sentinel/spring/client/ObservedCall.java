package io.sentinel.spring.client;

import io.sentinel.Entry;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import java.io.IOException;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.observation.ClientRequestObservationContext;
import org.springframework.util.ClassUtils;

/** An admitted call of a RestTemplate, or of a RestClient that was made from one. It ends when its observation stops. */
final class ObservedCall implements OpenResponse {

    private static final boolean SPRING_6_1 = !ClassUtils.hasMethod(HttpRequest.class, "getAttributes");

    private final ClientRequestObservationContext observed;
    private final OutgoingCall call;
    private final Entry entry;
    private final HttpOutcomes outcomes;
    private final OpenResponses open;
    private final boolean mayNeverStop = SPRING_6_1 && isCalledByRestClient();

    private volatile long lastUsedNanos;

    ObservedCall(
            ClientRequestObservationContext observed,
            OutgoingCall call,
            Entry entry,
            HttpOutcomes outcomes,
            OpenResponses open) {
        this.observed = observed;
        this.call = call;
        this.entry = entry;
        this.outcomes = outcomes;
        this.open = open;
        this.lastUsedNanos = open.now();
    }

    /**
     * The RestClient of Spring 6.1 stops an observation only when the response is read or closed, and a bare
     * {@code retrieve()} does neither. Nothing but the stack tells it from the template whose registry it has.
     */
    private static boolean isCalledByRestClient() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> name.startsWith("org.springframework.web.client."))
                        .findFirst())
                .filter(name -> name.startsWith(RestClientGuard.CLIENT))
                .isPresent();
    }

    /** A stop is also missed if closing the response, or the client's observation convention, throws before it. */
    @Override
    public void endIfUnusedSince(long nanos) {
        if (!ObservationHook.hasLeftScope(observed) && !(mayNeverStop && observed.getResponse() != null)) {
            lastUsedNanos = open.now();
        } else if (lastUsedNanos - nanos <= 0 && open.remove(this)) {
            entry.end(Outcome.IGNORED);
        }
    }

    void stopped() {
        if (!open.remove(this)) {
            return;
        }
        ClientHttpResponse response = observed.getResponse();
        Throwable error = observed.getError();
        try {
            boolean refused = response != null && response.getHeaders().getFirst(HttpRefusals.HEADER) != null;
            if (error != null
                    && !refused
                    && (response == null || Causes.anyMatch(error, ObservedCall::breaksTheBody))) {
                call.broke(outcomes, entry, error);
            } else if (response != null) {
                call.answered(outcomes, entry, response.getStatusCode().value(), refused, error, null);
            }
        } catch (IOException | RuntimeException unreadable) {
            call.broke(outcomes, entry, unreadable);
        } finally {
            entry.end(Outcome.IGNORED);
        }
    }

    /** Jackson 2 throws an {@code IOException} of its own for a body that arrived whole but does not fit. */
    private static boolean breaksTheBody(Throwable cause) {
        return cause instanceof IOException && !cause.getClass().getName().startsWith("com.fasterxml.");
    }
}
